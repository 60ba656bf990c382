chipmunk_library = cc.find_library(
  'chipmunk',
  has_headers: 'chipmunk/chipmunk_private.h',
  header_args: uncached,
  required: false,
)
if not meson.is_subproject()
  summary('Chipmunk example', chipmunk_library.found(), bool_yn: true, section: 'Optional parts')
endif
if not chipmunk_library.found()
  subdir_done()
endif

# It names no Carom to link, for the tests bring their own.
chipmunk_example_dep = declare_dependency(
  link_with: static_library(
    'chipmunk_example',
    'carom_space.c',
    'scenes.c',
    dependencies: [carom_dep.partial_dependency(includes: true), chipmunk_library],
    build_by_default: false,
  ),
  include_directories: '.',
  dependencies: [chipmunk_library, libm],
)
examples += {
  'chipmunk_compare': executable(
    'chipmunk_compare',
    'compare.c',
    dependencies: [chipmunk_example_dep, carom_dep],
    build_by_default: not meson.is_subproject(),
  ),
}

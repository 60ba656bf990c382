# Sets, generators and verification. They need only the library, so they cross-compile with it.
subdir('scene')
subdir('verify')
core_sources = scene_sources + verify_sources + files(
  'set/rows.c',
  'set/copies.c',
  'set/set.c',
  'set/user_data.c',
  'solve/selection.c',
  'solve/solve_set.c',
  'util/failure.c',
  'util/free_memory.c',
  'util/progress.c',
  'util/text.c',
  'verify/local_form.c',
)
core_library = static_library('core', core_sources, dependencies: static_carom_dep, override_options: suite_options, build_by_default: false)
core_dep = declare_dependency(link_with: core_library, dependencies: static_carom_dep)

if not with_command
  subdir_done()
endif

subdir('formats')
sharing_sources = files(
  'ranks/deal.c',
  'ranks/gather.c',
  'ranks/load_share.c',
  'ranks/partition.c',
  'ranks/verify_ranks.c',
  'ranks/write.c',
)
suite_sources = format_sources + sharing_sources + verification_sources + files(
  'load_set.c',
  'ranks/share.c',
  'util/json.c',
  'util/output.c',
  'util/paths.c',
)
suite_dependencies = [core_dep, dependency('jansson')] + format_dependencies
suite_library = static_library('suite', suite_sources, dependencies: suite_dependencies, override_options: suite_options)
suite_dep = declare_dependency(link_with: suite_library, dependencies: suite_dependencies)

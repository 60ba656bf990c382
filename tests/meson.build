tests_option = get_option('tests').disable_auto_if(meson.is_subproject())
native = not meson.is_cross_build()
cmocka = dependency('cmocka', required: native ? tests_option : false)
if tests_option.disabled() or (native and not cmocka.found())
  subdir_done()
endif

# Tests leave out the members of a struct that they do not care about.
test_flags = ['-Wno-missing-field-initializers']
test_flags += ['-DVECTORS="@0@"'.format(meson.current_source_dir() / 'vectors')]
test_flags += ['-DCHECKSUMS="@0@"'.format(meson.current_source_dir() / 'checksums.txt')]
test_dependencies = [core_dep]
if native
  test_flags += '-DHAVE_CMOCKA'
  test_dependencies += cmocka
endif

support_libraries = []
if native and cc.has_header('simde/x86/avx512.h', required: tests_option)
  test_flags += '-DHAVE_SIMDE'
  # Barely optimised, for the optimiser spends minutes on sixteen lanes of plain C.
  support_libraries += static_library(
    'avx512_simde',
    'avx512_simde.c',
    c_args: ['-Wno-psabi'],
    override_options: ['optimization=1', 'b_sanitize=none'],
    include_directories: includes,
    build_by_default: false,
  )
endif
support = static_library(
  'support',
  'support.c',
  c_args: test_flags,
  link_with: support_libraries,
  dependencies: test_dependencies,
  build_by_default: false,
)

programs = {}
foreach name : ['bits', 'cases', 'columns', 'find', 'profile', 'scene', 'step', 'vectors', 'verify']
  programs += {name: []}
endforeach
programs += {'errors': [declare_dependency(link_args: '-Wl,--wrap=aligned_alloc')]}
if openmp.found()
  programs += {'threads': []}
endif
if hwloc.found()
  programs += {'machine': []}
endif
if with_command
  programs += {'files': [suite_dep], 'inference': [bench_dep], 'suite': [bench_dep]}
  siconos = cc.find_library('siconos_numerics', required: tests_option)
  siconos_headers = []
  foreach prefix : ['/usr', '/usr/local', get_option('prefix')]
    if siconos.found() and import('fs').is_dir(prefix / 'include/siconos/numerics')
      siconos_headers += ['-isystem', prefix / 'include/siconos', '-isystem', prefix / 'include/siconos/numerics']
    endif
  endforeach
  if siconos_headers.length() > 0
    programs += {'siconos': [declare_dependency(compile_args: siconos_headers, dependencies: siconos)]}
  else
    message('Siconos is not installed, so its test is skipped')
  endif
endif

test_programs = {}
foreach name, extras : programs
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: test_flags,
    link_with: support,
    dependencies: test_dependencies + extras,
    build_by_default: false,
  )
  test_programs += {name: program}
  # With more threads than cores, a runtime that spins between regions would take minutes.
  test(name, program, env: {'OMP_WAIT_POLICY': 'passive'}, priority: name == 'bits' ? 2 : 0, timeout: 600)
endforeach

if not with_command
  subdir_done()
endif

subdir('fuzz')

header = executable(
  'header',
  'header.cpp',
  cpp_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: carom_dep,
  build_by_default: false,
)
test('header', header)

helpers = [
  executable('capturing_engine', 'capturing_engine.c', dependencies: core_dep, build_by_default: false),
  executable('google_program', 'google_program.cpp', dependencies: dependency('benchmark'), build_by_default: false),
]
# The slowest come first, so that they overlap the rest. Those of the first line run little of
# our C, or none that a sanitised build could.
scripts = get_option('b_sanitize') == 'none' ? ['install', 'report', 'binaries', 'docs', 'layers', 'regress'] : []
scripts += ['gate', 'scenes',  'rough_edges', 'timing', 'capture', 'collide', 'command']
scripts += ['hdf5', 'lammps', 'limits', 'real_data', 'simulate', 'tables', 'tune']
python = find_program('python3', required: tests_option)
foreach name : python.found() ? scripts : []
  test(
    name,
    python,
    args: ['-B', '-m', 'unittest', '-v', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {'CAROM_BUILD': meson.project_build_root()},
    depends: [carom, libcarom, archive, helpers, examples['engine'], examples['pairs'], test_programs['cases']],
    priority: 1,
    timeout: 600,
  )
endforeach

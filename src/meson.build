library_sources = files(
  'machine/affinity.c',
  'machine/cpu.c',
  'machine/float_mode.c',
  'machine/memory.c',
  'machine/quota.c',
  'machine/topology.c',
  'plan/colour.c',
  'plan/number.c',
  'plan/place.c',
  'plan/tile.c',
  'solve/capture.c',
  'solve/choose.c',
  'solve/columns.c',
  'solve/diagnose.c',
  'solve/error.c',
  'solve/explain.c',
  'solve/network.c',
  'solve/pairs.c',
  'solve/planning.c',
  'solve/profile.c',
  'solve/profile_read.c',
  'solve/schedule_colour.c',
  'solve/schedule_tiled.c',
  'solve/solver.c',
  'solve/tables.c',
  'solve/team.c',
  'solve/transfer.c',
  'solve/variant.c',
)
library_dependencies = [libm, openmp, hwloc, dependency('threads')]
libcarom = both_libraries(
  'carom',
  library_sources,
  c_args: hwloc.found() ? ['-DCAROM_HAVE_HWLOC'] : [],
  include_directories: includes,
  dependencies: library_dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  override_options: ['unity=off'],
  version: meson.project_version(),
  install: true,
)
install_headers('include/carom.h')
carom_dep = declare_dependency(link_with: libcarom, include_directories: 'include')
meson.override_dependency('carom', carom_dep)

# Sets, generators and verification. They need only the library, so they cross-compile with it.
subdir('scene')
core_sources = scene_sources + files(
  'base/failure.c',
  'base/text.c',
  'drive/drive.c',
  'drive/variants.c',
  'set/set.c',
  'verify/agreement.c',
  'verify/appraise.c',
  'verify/audit.c',
  'verify/checks.c',
  'verify/reference.c',
  'verify/verify.c',
)
static_carom_dep = declare_dependency(
  link_with: libcarom.get_static_lib(),
  include_directories: includes,
  dependencies: library_dependencies,
)
core_dep = declare_dependency(
  link_with: static_library('core', core_sources, dependencies: static_carom_dep, build_by_default: false),
  dependencies: static_carom_dep,
)

if not with_command
  subdir_done()
endif

subdir('io')
subdir('input')
suite_sources = io_sources + input_sources + files('verify/survey.c')
suite_dependencies = [core_dep] + io_dependencies
suite_dep = declare_dependency(
  link_with: static_library('suite', suite_sources, dependencies: suite_dependencies),
  dependencies: suite_dependencies,
)

subdir('cli')

# One entry for each schedule, which is the file solve/schedule_NAME.c.
schedules = ['colour', 'tiled']

library_sources = files(
  'machine/affinity.c',
  'machine/cgroup.c',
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
  'solve/solver.c',
  'solve/tables.c',
  'solve/team.c',
  'solve/transfer.c',
  'solve/variant.c',
)
schedule_entries = []
foreach name : schedules
  library_sources += files('solve/schedule_@0@.c'.format(name))
  schedule_entries += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'schedule_list.h', configuration: {'EACH_SCHEDULE(X)': ' '.join(schedule_entries)})

library_dependencies = [libm, openmp, hwloc, dependency('threads')]
internals = static_library(
  'internals',
  library_sources,
  c_args: hwloc.found() ? ['-DCAROM_HAVE_HWLOC'] : [],
  include_directories: includes,
  dependencies: library_dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  override_options: library_options,
  pic: true,
)
libcarom = shared_library(
  'carom',
  link_whole: internals,
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
)

# Hidden names still clash in a static link, and an engine may well have its own read_bodies. So
# the archive holds one object, in which all but carom_* are local.
objcopy = find_program(run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: false).stdout().strip(), required: false)
archive_objects = []
if objcopy.found() and host_machine.system() != 'darwin'
  joined = custom_target(
    input: internals,
    output: 'joined.o',
    command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
  )
  archive_objects += custom_target(input: joined, output: 'carom.o', command: [objcopy, '--localize-hidden', '@INPUT@', '@OUTPUT@'])
endif
archive = static_library(
  'carom',
  archive_objects,
  link_whole: archive_objects.length() > 0 ? [] : [internals],
  dependencies: library_dependencies,
  pic: true,
  install: true,
)

install_headers('include/carom.h')
# Not Requires.private: hwloc's own list for a static link names libraries that are seldom there.
private_flags = ['-pthread'] + (libm.found() ? ['-lm'] : []) + (openmp.found() ? ['-fopenmp'] : [])
if hwloc.found()
  private_flags += ['-L' + hwloc.get_variable('libdir', default_value: '${libdir}'), '-lhwloc']
endif
import('pkgconfig').generate(
  name: 'carom',
  description: 'Impulses for 2D rigid-body contacts',
  libraries: ['-L${libdir}', '-lcarom'],
  libraries_private: private_flags,
)
carom_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? archive : libcarom,
  include_directories: 'include',
)
meson.override_dependency('carom', carom_dep)

# Sets, generators and verification. They need only the library, so they cross-compile with it.
subdir('scene')
core_sources = scene_sources + files(
  'base/failure.c',
  'base/meter.c',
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
  link_with: internals,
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
suite_sources = io_sources + input_sources
suite_dependencies = [core_dep] + io_dependencies
suite_dep = declare_dependency(
  link_with: static_library('suite', suite_sources, dependencies: suite_dependencies),
  dependencies: suite_dependencies,
)

subdir('cli')

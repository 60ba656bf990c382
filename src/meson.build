subdir('lib')

# The planner's loops are so short that one which straddles a fetch block costs 3% of a plan.
library_flags = cc.get_supported_arguments('-falign-loops=32') + (hwloc.found() ? ['-DCAROM_HAVE_HWLOC'] : [])
library_dependencies = [libm, openmp, hwloc, dependency('threads')]
internals = static_library(
  'internals',
  library_sources,
  c_args: library_flags,
  include_directories: includes,
  dependencies: library_dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  override_options: library_options,
  pic: true,
)
static_carom_dep = declare_dependency(
  link_with: internals,
  include_directories: includes,
  dependencies: library_dependencies,
)

subdir('python')
if for_wheel
  subdir_done()
endif

libcarom = shared_library(
  'carom',
  link_whole: internals,
  dependencies: library_dependencies,
  version: meson.project_version(),
  soversion: 0, # which programs of every earlier release ask for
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

install_headers('include/carom.h', 'include/carom_plugin.h')
# Not Requires.private: hwloc's own list for a static link names libraries that are seldom there.
private_flags = ['-pthread'] + (libm.found() ? ['-lm'] : []) + (openmp.found() ? ['-fopenmp'] : [])
if hwloc.found()
  private_flags += ['-L' + hwloc.get_variable('libdir', default_value: '${libdir}'), '-lhwloc']
endif
# A linker takes -lcarom from the first folder that has it, and prefers the shared library there. So
# --static must put a folder with only the archive first. pkg-config prints a package's private
# flags after its public ones but before those of what it requires, hence the two packages.
install_symlink('libcarom.a', install_dir: get_option('libdir') / 'carom-static', pointing_to: '../libcarom.a')
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'carom',
  description: 'Impulses for rigid-body contacts in 2D and 3D',
  libraries_private: '-L${libdir}/carom-static',
  requires: 'carom-link',
)
pkgconfig.generate(
  name: 'carom-link',
  description: 'The libraries of the package carom, which is the one to ask for',
  libraries: ['-L${libdir}', '-lcarom'],
  libraries_private: private_flags,
)
carom_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? archive : libcarom,
  include_directories: 'include',
)
meson.override_dependency('carom', carom_dep)

subdir('mpi')
if not library_alone
  subdir('suite')
endif
if with_command
  subdir('cli')
endif

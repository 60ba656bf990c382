# Meson's own search knows only Open MPI, and prefers the system's to the one on the path. The
# compiler wrapper of every MPI shows its flags.
mpi_option = get_option('mpi').disable_auto_if(meson.is_cross_build())
mpicc = find_program(get_option('mpicc'), required: mpi_option)
mpi_flags = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'] # or C++ needs one more library
mpi_libraries = []
foreach word : mpicc.found() ? run_command(mpicc, '-show', check: false).stdout().replace('"', '').split() : []
  if word.startswith('-I')
    mpi_flags += '-isystem' + word.substring(2)
  elif word.substring(0, 2) in ['-L', '-l'] or word.startswith('-Wl,') or word == '-pthread'
    mpi_libraries += word
  endif
endforeach
has_mpi = mpicc.found() and cc.has_header_symbol('mpi.h', 'MPI_COMM_TYPE_SHARED', args: mpi_flags + uncached, required: mpi_option)

# Where the command finds its module, from its own folder.
mpi_module = []
configure_file(
  output: 'mpi_paths.h',
  configuration: {
    'HAS_MPI_MODULE': has_mpi.to_int(),
    'MPI_MODULE_FROM_BINDIR': '"@0@/mpi.so"'.format(from_bindir[module_folder]),
    'MPI_MODULE_IN_BUILD': '"src/mpi/mpi.so"',
  },
)
if not has_mpi
  subdir_done()
endif

mpi = declare_dependency(compile_args: mpi_flags, link_args: mpi_libraries)
mpi_settings = {
  'c_args': '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
}
mpi_sources = files('communicator.c', 'mpi_transport.c')
libcarom_mpi = shared_library(
  'carom-mpi',
  mpi_sources,
  dependencies: mpi,
  link_with: libcarom,
  version: meson.project_version(),
  soversion: 0,
  kwargs: mpi_settings,
)
mpi_archive = static_library('carom-mpi', mpi_sources, dependencies: mpi, pic: true, kwargs: mpi_settings)
install_headers('../include/carom_mpi.h')
# The package carom names the folders, and so decides between the shared library and the archive.
install_symlink('libcarom-mpi.a', install_dir: get_option('libdir') / 'carom-static', pointing_to: '../libcarom-mpi.a')
pkgconfig.generate(
  name: 'carom-mpi',
  description: 'Carom on MPI, with the same bits on any number of ranks',
  requires: 'carom=' + meson.project_version(),
  libraries: ['-lcarom-mpi'] + mpi_libraries,
  extra_cflags: mpi_flags,
)
carom_mpi_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? mpi_archive : libcarom_mpi,
  dependencies: [carom_dep, mpi],
)
meson.override_dependency('carom-mpi', carom_mpi_dep)

if with_command
  mpi_module = shared_module(
    'mpi',
    'module.c',
    'mpi_transport.c',
    name_prefix: '',
    name_suffix: 'so',
    dependencies: mpi,
    install_dir: module_folder,
    kwargs: mpi_settings,
  )
endif

# Meson's own search knows only Open MPI, and prefers the system's to the one on the path. The
# compiler wrapper of every MPI shows its flags.
mpi_option = get_option('mpi').disable_auto_if(meson.is_cross_build())
mpicc = find_program(get_option('mpicc'), required: mpi_option)
mpi_includes = []
mpi_libraries = []
foreach word : mpicc.found() ? run_command(mpicc, '-show', check: false).stdout().replace('"', '').split() : []
  if word.startswith('-I')
    mpi_includes += '-isystem' + word.substring(2)
  elif word.substring(0, 2) in ['-L', '-l'] or word.startswith('-Wl,') or word == '-pthread'
    mpi_libraries += word
  endif
endforeach
has_mpi = mpicc.found() and cc.has_header_symbol('mpi.h', 'MPI_COMM_TYPE_SHARED', args: mpi_includes + uncached, required: mpi_option)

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

mpi = declare_dependency(compile_args: mpi_includes, link_args: mpi_libraries)
mpi_settings = {
  'c_args': '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
}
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

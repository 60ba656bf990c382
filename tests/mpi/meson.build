# These run under mpiexec, in the environment that ../meson.build gives them.
if not with_command
  subdir_done()
endif

scripts += 'mpi/test_bench'
scripts += 'mpi/test_library'
if has_mpi
  helpers += examples['slabs']
  helpers += executable(
    'test_library',
    'test_library.cpp',
    cpp_args: ['-Wno-missing-field-initializers', '-DHAS_OPENMP=@0@'.format(openmp.found().to_int())],
    link_args: '-Wl,--wrap=calloc',
    link_with: mpi_archive,
    dependencies: [static_carom_dep, mpi],
    override_options: plumbing_options,
    build_by_default: false,
  )
endif
scripts += with_command ? ['mpi/test_command'] : []

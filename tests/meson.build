tests_option = get_option('tests').disable_auto_if(meson.is_subproject())
native = not meson.is_cross_build()
cmocka = dependency('cmocka', required: native ? tests_option : false)
if native and tests_option.allowed()
  summary('cmocka', cmocka.found(), bool_yn: true, section: 'Optional parts')
endif
if tests_option.disabled() or (native and not cmocka.found())
  subdir_done()
endif

# Tests leave out the members of a struct that they do not care about.
test_flags = ['-Wno-missing-field-initializers']
test_flags += ['-DVECTORS="@0@"'.format(meson.current_source_dir() / 'data/vectors')]
test_flags += ['-DCHECKSUMS="@0@"'.format(meson.current_source_dir() / 'data/checksums.txt')]
test_dependencies = [core_dep, declare_dependency(include_directories: 'support')]
if native
  test_flags += '-DHAVE_CMOCKA'
  test_dependencies += cmocka
endif

support_libraries = []
wants_simde = native and get_option('b_sanitize') == 'none' and chosen_kernels.length() == 0
has_simde = wants_simde and cc.has_header('simde/x86/avx512.h', args: uncached, required: tests_option)
if wants_simde
  summary('SIMDe', has_simde, bool_yn: true, section: 'Optional parts')
endif
simde_libraries = []
if has_simde
  # Barely optimised and not inlined, for the optimiser spends minutes on sixteen lanes of plain C.
  objects = {'avx512_simde': []}
  entries = []
  foreach loops : all_loops
    symbol = 'avx512_simde_' + loops['name']
    objects += {symbol: loops['flags'] + ['-DLOOPS=' + symbol]}
    entries += 'X(@0@, @1@)'.format(symbol, loops['place'])
  endforeach
  configure_file(output: 'simde_loops.h', configuration: {'EACH_SIMDE_LOOPS(X)': ' '.join(entries)})
  foreach symbol, flags : objects
    simde_libraries += static_library(
      symbol,
      'support/avx512_simde.c',
      c_args: ['-Wno-psabi', '-DSIMDE_NO_INLINE', '-Dalways_inline=unused'] + flags,
      override_options: ['optimization=1'],
      include_directories: includes,
      build_by_default: false,
    )
  endforeach
endif
# A processor that has AVX-512 runs the kernel itself, and leaves these to clang-tidy. Meson would
# configure again whenever a file that is an argument has a new time, hence the shell.
if has_simde and run_command('sh', '-c', 'grep -qw avx512f /proc/cpuinfo', check: false).returncode() != 0
  test_flags += '-DHAVE_SIMDE'
  support_libraries += simde_libraries
endif
support = static_library(
  'support',
  'support/churn.c',
  'support/engine_world.c',
  'support/partition.c',
  'support/sets_3d.c',
  'support/support.c',
  'support/thread_ranks.c',
  c_args: test_flags,
  link_with: support_libraries,
  dependencies: test_dependencies,
  override_options: plumbing_options,
  build_by_default: false,
)

# Tests find this MPI's launcher in CAROM_MPIEXEC. It starts any count of ranks, as any user, on this
# machine alone and over shared memory, and ends a job that hangs.
script_environment = {'CAROM_BUILD': meson.project_build_root(), 'PYTHONPATH': meson.current_source_dir() / 'support'}
mpi_environment = {}
if has_mpi
  fs = import('fs')
  mpiexec = find_program(fs.parent(mpicc.full_path()) / fs.name(mpicc.full_path()).replace('mpicc', 'mpiexec'), 'mpiexec', required: tests_option)
  mpi_environment = {
    'CAROM_MPIEXEC': mpiexec.found() ? mpiexec.full_path() : '',
    'MPIEXEC_TIMEOUT': '120',
    'OMPI_ALLOW_RUN_AS_ROOT': '1',
    'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
    'OMPI_MCA_rmaps_base_oversubscribe': '1',
    'OMPI_MCA_hwloc_base_binding_policy': 'none',
    'OMPI_MCA_mpi_yield_when_idle': '1',
    'OMPI_MCA_plm': 'isolated',
    'OMPI_MCA_oob_tcp_if_include': 'lo',
    'OMPI_MCA_pml': 'ob1',
    'OMPI_MCA_btl': 'self,vader',
    'OMPI_MCA_btl_vader_single_copy_mechanism': 'none', # which a container may forbid
    'OMPI_MCA_osc': 'sm',
    'OMPI_MCA_odls_base_sigkill_timeout': '0', # or each job that fails takes two seconds more
    'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe', # for Open MPI 5
    'HYDRA_LAUNCHER': 'fork', # these three are for MPICH
    'HYDRA_IFACE': 'lo',
    'UCX_TLS': 'self,posix',
    'HWLOC_COMPONENTS': '-gl,-opencl,-pci', # the first would look for displays
    'OMP_WAIT_POLICY': 'passive',
    # MPI leaks, from plug-ins that are gone before they can be named. Ranks as threads show ours.
    'LSAN_OPTIONS': 'detect_leaks=0',
  }
endif

# Each folder adds to these: C programs with what else they link, and Python files that run the
# command. Those in `unsanitised_scripts` run little of our C, or none that a sanitised build could.
programs = {}
scripts = []
unsanitised_scripts = ['test_docs', 'test_figures', 'test_layers']
helpers = []
foreach folder : ['lib', 'suite', 'bench', 'cli', 'examples', 'builds', 'mpi']
  subdir(folder)
endforeach

if with_command
  programs += {'suite/test_free_memory': [suite_dep]}
  scripts += 'bench/test_peers'
endif

# Long runs of code that shorter tests reach too. Under sanitisers they would take five minutes.
long_tests = ['bits', 'chipmunk_scenes', 'contest', 'executor', 'gate', 'gate_stored', 'machine', 'real_data', 'rough_edges', 'scenes', 'soft', 'threads', 'timing', 'tune']
left_out = get_option('b_sanitize').contains('address') ? long_tests : []
# These start first, so that no core waits for them at the end.
longest = ['bits', 'gate', 'gate_stored', 'install', 'methods', 'rough_edges', 'usual_sets']

foreach path, extras : programs
  name = path.split('test_')[-1]
  if name in left_out
    continue
  endif
  program = executable(
    'test_' + name,
    path + '.c',
    c_args: test_flags,
    link_with: support,
    dependencies: test_dependencies + extras,
    override_options: plumbing_options,
    build_by_default: false,
  )
  helpers += name == 'cases' ? [program] : []
  # With more threads than cores, a runtime that spins between regions would take minutes.
  test(name, program, env: {'OMP_WAIT_POLICY': 'passive'}, priority: name in longest ? 2 : 0, timeout: 600)
endforeach

if not with_command
  subdir_done()
endif

subdir('fuzz')
subdir('python')

# Each finds its release's carom.h beside it.
foreach release : ['0.1.0', '0.2.0']
  program = 'data/release-@0@/program.c'.format(release)
  helpers += executable('program_of_' + release.underscorify(), program, link_with: libcarom, build_by_default: false)
endforeach
scripts += 'test_compatibility'

python = find_program('python3', required: tests_option)
if get_option('b_sanitize') == 'none'
  scripts = unsanitised_scripts + scripts
endif
foreach path : python.found() ? scripts : []
  name = path.split('test_')[-1]
  if name in left_out
    continue
  endif
  # These import the report's modules or the package, and so need the Python that has NumPy.
  interpreter = python
  if path == 'bench/test_history'
    interpreter = find_program(python_path)
  elif path == 'test_compatibility' and python_package.length() > 0
    interpreter = numpy_python
  endif
  test(
    name,
    interpreter,
    args: ['-B', '-m', 'unittest', '-v', path + '.py'],
    workdir: meson.current_source_dir(),
    env: script_environment + (path.startswith('mpi/') or name in ['docs', 'figures', 'install'] ? mpi_environment : {}),
    depends: [carom, libcarom, archive, helpers, python_package, examples['engine'], examples['pairs']],
    priority: name in longest ? 2 : 1,
    timeout: 600,
  )
endforeach

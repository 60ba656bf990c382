project(
  'carom',
  'c',
  # carom.h holds the version, so that any build system can use that header as it stands.
  version: run_command(
    'awk',
    '/^#define CAROM_VERSION_/ { printf "%s%s", dot, $3; dot = "." }',
    files('src/include/carom.h'),
    check: true,
  ).stdout(),
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['buildtype=release', 'c_std=c11', 'cpp_std=c++17', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# A fused multiply-add rounds once instead of twice, and would change the bits from one processor
# to the next. That goes for the generators too.
project_flags = ['-ffp-contract=off', '-fno-math-errno', '-D_GNU_SOURCE']
# GCC 12 can take an address that it has itself rewritten in a loop for a null one. It then finds that
# the function writes nothing, and drops every call of it.
project_flags += cc.get_id() == 'gcc' ? ['-fno-delete-null-pointer-checks'] : []
# Otherwise an unrelated edit moves every loop within its cache line, and its time by a few per cent.
project_flags += cc.get_supported_arguments('-falign-functions=64')
# A build that is not for speed lets the compiler decline to inline. Forced to, it takes half a minute
# over each file of a kernel at -O0, and minutes with sanitisers. A subproject at -O0 is raised below.
optimisation = get_option('optimization')
if optimisation in ['g', '1'] or (optimisation == '0' and not meson.is_subproject())
  project_flags += '-Dalways_inline=unused'
endif
add_project_arguments(project_flags, '-Wshadow', '-Wstrict-prototypes', '-Wvla', language: 'c')

includes = include_directories('.', 'src', 'src/include')
libm = cc.find_library('m', required: false)
openmp = dependency('openmp', language: 'c', required: get_option('openmp'))
hwloc = dependency('hwloc', version: ['>=2.4', '<3'], required: get_option('hwloc'))

# Meson keeps the answer to a compiler check for ever, and would miss a header that is installed
# later. A check of something optional takes this argument, which differs each time.
uncached = '-DCHECKED_AT=' + run_command('date', '+%s%N', check: true).stdout().strip()

# Required at the top level, so that a missing package is named rather than skipped.
command_option = get_option('command').disable_auto_if(meson.is_subproject())
with_command = command_option.allowed()
if with_command
  add_languages('cpp', native: false)
endif
# Without the command, the examples and tests are built only if tests are asked for.
library_alone = not with_command and not get_option('tests').enabled()

# Link-time optimisation and unity builds could carry wide instructions into common code.
library_options = ['unity=off', 'b_lto=false']
# A parent project's build type is debug unless it says otherwise, and would leave no speed.
library_optimisation = optimisation
if meson.is_subproject() and optimisation == '0'
  library_optimisation = '3'
  library_options += 'optimization=3'
endif

# What is never timed is optimised less, and so builds sooner. The suite reads, generates and checks
# large sets. Plumbing, which is the command, the tests and most of bench/, has no hot loop.
suite_options = optimisation == '3' ? ['optimization=2'] : []
plumbing_options = optimisation in ['2', '3'] ? ['optimization=1'] : []
if optimisation == '1' and get_option('b_sanitize') != 'none'
  plumbing_options = ['optimization=g']
endif

# A wheel takes all that would be installed, so it gets the Python package and nothing else.
for_wheel = get_option('python') == 'wheel'

# The ways from the installed command to its other parts. (fs.relative_to needs Meson 1.3.)
report_folder = get_option('datadir') / 'carom' / 'report'
module_folder = get_option('libdir') / 'carom'
from_bindir = {}
foreach folder : [report_folder, module_folder]
  way = []
  down = (get_option('prefix') / folder).split('/')
  shared = 0
  foreach part : (get_option('prefix') / get_option('bindir')).split('/')
    if way.length() == 0 and shared < down.length() and part == down[shared]
      shared += 1
    elif part not in ['', '.']
      way += '..'
    endif
  endforeach
  foreach index : range(shared, down.length())
    way += down[index]
  endforeach
  from_bindir += {folder: '/'.join(way)}
endforeach

subdir('kernels')
subdir('src')
if for_wheel
  subdir_done()
endif
if not library_alone
  subdir('examples')
endif
if with_command
  subdir('bench')
  popt = dependency('popt')
  carom = executable(
    'carom',
    cli_sources,
    dependencies: [bench_dep, report_dep, popt],
    link_depends: mpi_module,
    override_options: plumbing_options,
    install: true,
  )
  subdir('scripts/first_run')
  # Beside the command, for it finds the report's program from there.
  first_run = executable('first-run', objects: first_run_objects, dependencies: first_run_dep, link_language: 'cpp', build_by_default: false)
  install_subdir('schema', install_dir: get_option('datadir') / 'carom')
  if meson.can_run_host_binaries()
    custom_target(
      output: 'carom.1',
      command: [carom, '--man'],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endif
if not library_alone
  subdir('tests')
endif

# The scripts name those that are missing.
foreach title, name : {'OpenMP': 'openmp', 'hwloc': 'hwloc', 'HDF5': 'hdf5', 'CXSparse': 'cxsparse'}
  if is_variable(name) and get_option(name).allowed()
    summary(title, get_variable(name).found(), bool_yn: true, section: 'Optional parts')
  endif
endforeach

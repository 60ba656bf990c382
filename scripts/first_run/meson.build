# The parts of `first-run`: the command, less all that a plain `carom run` does not use. They are the
# command's own objects, so it times the same code, and the rest of the build can follow later.
first_run_libraries = []
first_run_kernels = []
first_run_list = {'EACH_FOREIGN_KERNEL(X)': ' '.join(foreign_entries)}
lacks_avx512 = run_command('sh', '-c', 'grep -qw avx512f /proc/cpuinfo', check: false).returncode() == 1
foreach kernel : kernels
  name = kernel[0] # an experiment keeps its folder here, and so matches no library
  if name not in library_of or (lacks_avx512 and '-mavx512f' in kernel[2])
    continue
  endif
  first_run_kernels += 'X(@0@)'.format(name)
  first_run_libraries += library_of[name]
  # Other engines are checked against scalar, in double precision.
  used = name == 'scalar' and found_peers != {} ? ['rigid_2d', 'rigid_2d_double'] : ['rigid_2d']
  entries = []
  foreach loops : all_loops
    symbol = name + '_' + loops['name']
    if symbol in library_of and loops['model'] in used and loops['kind'] != 'manifold'
      first_run_libraries += library_of[symbol]
      entries += 'X(@0@, @1@)'.format(symbol, loops['place'])
    endif
  endforeach
  first_run_list += {'EACH_LOOPS_OF_@0@(X)'.format(name): ' '.join(entries)}
endforeach
configure_file(output: 'kernel_list.h', configuration: first_run_list + {'EACH_NATIVE_KERNEL(X)': ' '.join(first_run_kernels)})

first_run_objects = [
  internals.extract_all_objects(recursive: false),
  core_library.extract_all_objects(recursive: false),
  subjects.extract_all_objects(recursive: false),
  bench_library.extract_objects(timing_sources),
  report_library.extract_objects('python.c', 'report.c'),
]
foreach source : suite_sources
  first_run_objects += source in format_sources + sharing_sources ? [] : suite_library.extract_objects(source)
endforeach
other_commands = ['bench', 'collide', 'compare', 'generate', 'info', 'report', 'serve', 'simulate', 'solve', 'tune', 'verify']
foreach source : cli_sources
  first_run_objects += import('fs').stem(source) in other_commands ? [] : carom.extract_objects(source)
endforeach

first_run_libraries += static_library(
  'first_run_table',
  '../../kernels/table.c',
  override_options: library_options,
  build_by_default: false,
)
first_run_dep = declare_dependency(
  sources: [files('left_out.c'), program],
  link_with: [first_run_libraries, plain],
  # Taken whole, bench_dep would link every kernel.
  dependencies: [bench_dep.partial_dependency(compile_args: true, includes: true, link_args: true), peers_dep, popt],
)

optimised = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
facts = configuration_data()
facts.set10('BUILD_IS_OPTIMISED', optimised)
facts.set_quoted('BUILD_COMPILER', cc.get_id() + ' ' + cc.version())
level = library_optimisation == 'plain' ? [] : ['-O' + library_optimisation]
lowered = few_passes.length() > 0 ? '; most vector kernels add ' + ' '.join(few_passes) : ''
facts.set_quoted('BUILD_FLAGS', ' '.join(level + project_flags + get_option('c_args')) + lowered)
facts.set('EACH_KERNEL_FLAGS(X)', ' '.join(flag_entries))
configure_file(output: 'build_facts.h', configuration: facts)
commit = vcs_tag(
  command: ['sh', meson.current_source_dir() / 'describe_commit.sh'],
  fallback: 'unknown',
  input: 'commit.h.in',
  output: 'commit.h',
)

bench_sources = files('subprocess.c')
foreach folder : ['subjects', 'harness', 'analysis', 'output']
  subdir(folder)
endforeach
timing_sources = bench_sources # all that `carom run` needs
subdir('compare')
subdir('tune')
bench_dependencies = [suite_dep, peers_dep, dependency('dl'), dependency('benchmark', version: '>=1.7')]
subjects = static_library('subjects', subject_sources, link_with: plain, dependencies: bench_dependencies)
bench_library = static_library(
  'bench',
  bench_sources,
  commit,
  link_with: subjects,
  dependencies: bench_dependencies,
  override_options: plumbing_options,
)
bench_dep = declare_dependency(link_with: bench_library, dependencies: bench_dependencies)

subdir('report')

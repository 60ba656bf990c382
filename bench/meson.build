subdir('peers')

optimised = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
facts = configuration_data()
facts.set10('BUILD_IS_OPTIMISED', optimised)
facts.set_quoted('BUILD_COMPILER', cc.get_id() + ' ' + cc.version())
facts.set_quoted('BUILD_FLAGS', ' '.join(['-O' + get_option('optimization')] + project_flags + get_option('c_args')))
configure_file(output: 'build_facts.h', configuration: facts)
commit = vcs_tag(
  command: ['git', 'describe', '--always', '--dirty'],
  fallback: 'unknown',
  input: 'commit.h.in',
  output: 'commit.h',
)

bench_sources = files(
  'arena.c',
  'baseline.c',
  'convergence.c',
  'coverage.c',
  'demand.c',
  'heat.c',
  'host.c',
  'lineup.c',
  'picture.c',
  'probes.c',
  'results.c',
  'serve.c',
  'standings.c',
  'statistics.c',
  'stopwatch.c',
  'survey.c',
  'tidy.c',
  'variant.c',
  'gate/child.c',
  'gate/comparison.c',
  'gate/duel.c',
  'gate/files.c',
  'gate/gate.c',
  'gate/google.c',
  'gate/inference.c',
  'gate/render.c',
  'gate/run_file.c',
  'gate/served.c',
  'shim/shim.cpp',
  'tune/profile_write.c',
  'tune/race.c',
)
# The scalar kernel's flags, which are also the fastest for this loop: pairing floats slows it.
plain = static_library('plain', 'plain.c', c_args: no_vectors, include_directories: includes)
bench_dependencies = [suite_dep, peers_dep, dependency('benchmark', version: '>=1.7')]
bench_dep = declare_dependency(
  link_with: static_library('bench', bench_sources, commit, link_with: plain, dependencies: bench_dependencies),
  dependencies: bench_dependencies,
)

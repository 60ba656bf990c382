foreach name : [
  'bits',
  'bounce',
  'calls_3d',
  'cases',
  'columns',
  'compliance',
  'exact_sum',
  'executor',
  'faces',
  'indices',
  'joints',
  'kinds',
  'law_3d',
  'limits',
  'local',
  'methods',
  'open_solve',
  'orderings',
  'persist',
  'packing',
  'plan',
  'precision',
  'profile',
  'ranks_migration',
  'ranks_tiles',
  'ranks',
  'short_sum',
  'ranks_methods',
  'soft_step',
  'vectors',
]
  programs += {'lib/test_' + name: []}
endforeach
counts_allocations = [declare_dependency(link_args: '-Wl,--wrap=aligned_alloc')]
programs += {'lib/test_errors': counts_allocations, 'lib/test_persist_errors': counts_allocations}
programs += {'lib/test_ranks_steps': counts_allocations}
foreach name : ['errors', 'persist_errors', 'ranks_errors']
  programs += {'lib/test_' + name: counts_allocations}
endforeach
if openmp.found()
  programs += {'lib/test_backoff': [], 'lib/test_threads': []}
endif
if hwloc.found()
  programs += {'lib/test_machine': []}
endif
unsanitised_scripts += ['lib/test_install', 'lib/test_binaries', 'lib/test_extending']

if with_command
  header = executable(
    'header',
    'header.cpp',
    cpp_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
    dependencies: carom_dep,
    build_by_default: false,
  )
  test('header', header)
endif

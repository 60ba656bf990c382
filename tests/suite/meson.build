programs += {'suite/test_verify': [], 'suite/test_verify_3d': [], 'suite/test_verify_answer': [], 'suite/test_verify_precision': [], 'suite/test_verify_step': []}
programs += {'suite/test_verify_mixed': [], 'suite/test_verify_orderings': [], 'suite/test_verify_yield': [], 'suite/test_usual_sets': []}
subdir('scene')

if with_command
  programs += {'suite/test_verify_ranks': [suite_dep]}
  subdir('formats')
  programs += {'suite/test_shares': [suite_dep]}
  if 'siconos' in found_peers
    siconos = cc.find_library('siconos_numerics', dirs: fs.parent(siconos_file))
    programs += {'suite/test_siconos': [declare_dependency(compile_args: siconos_headers, dependencies: siconos)]}
  elif tests_option.enabled() and get_option('peers').allowed()
    error('the tests need Siconos')
  else
    message('This build has no Siconos, so its test is skipped')
  endif
endif

programs += {'suite/test_verify': [], 'suite/test_verify_3d': [], 'suite/test_verify_answer': [], 'suite/test_verify_precision': [], 'suite/test_verify_step': []}
subdir('scene')

if with_command
  subdir('formats')
  siconos = cc.find_library('siconos_numerics', required: tests_option)
  siconos_headers = []
  foreach prefix : ['/usr', '/usr/local', get_option('prefix')]
    if siconos.found() and import('fs').is_dir(prefix / 'include/siconos/numerics')
      siconos_headers += ['-isystem', prefix / 'include/siconos', '-isystem', prefix / 'include/siconos/numerics']
    endif
  endforeach
  if siconos_headers.length() > 0
    programs += {'suite/test_siconos': [declare_dependency(compile_args: siconos_headers, dependencies: siconos)]}
  else
    message('Siconos is not installed, so its test is skipped')
  endif
endif

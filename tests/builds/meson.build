if with_command and get_option('b_sanitize') == 'none'
  scripts += 'builds/test_first_run'
  helpers += first_run
endif
if not openmp.found()
  scripts += 'builds/test_serial'
endif
if get_option('models') == ['rigid_2d']
  scripts += 'builds/test_one_model'
endif

if not with_command
  subdir_done()
endif

programs += {'bench/test_contest': [bench_dep], 'bench/test_groups': [bench_dep]}
programs += {'bench/test_harness': [bench_dep], 'bench/test_inference': [bench_dep]}
scripts += ['bench/test_converge', 'bench/test_gate', 'bench/test_gate_stored', 'bench/test_step_stage', 'bench/test_timing', 'bench/test_tune']
unsanitised_scripts += ['bench/test_history', 'bench/test_report', 'bench/test_report_solvers', 'bench/test_run']
helpers += executable('stand_in_carom', 'stand_in_carom.c', dependencies: [dependency('jansson'), cc.find_library('m')], build_by_default: false)
helpers += executable('google_program', 'google_program.cpp', dependencies: dependency('benchmark'), build_by_default: false)
unsanitised_scripts += 'bench/test_plugins'

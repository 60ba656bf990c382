if get_option('python') == 'disabled' or not native or get_option('b_sanitize') != 'none'
  subdir_done()
endif
has_package = python_package.length() > 0
assert(has_package or not tests_option.enabled(), 'the tests of the Python package need NumPy and the headers of its Python')
summary('NumPy and Python.h', has_package, bool_yn: true, section: 'Optional parts')

foreach name : has_package ? ['package', 'pip'] : []
  test(
    'python_' + name,
    numpy_python,
    args: ['-B', '-m', 'unittest', '-v'] + (name == 'pip' ? ['test_pip'] : ['test_columns', 'test_manual', 'test_matrices', 'test_persistent', 'test_results', 'test_sets', 'test_solver']),
    workdir: meson.current_source_dir(),
    env: {
      'CAROM_BUILD': meson.project_build_root(),
      'OMP_WAIT_POLICY': 'passive',
      'PYTHONPATH': ':'.join([meson.project_build_root() / 'src/python', meson.project_source_root() / 'tests/support']),
    },
    depends: [carom, libcarom, python_package],
    priority: 1,
    timeout: 600,
  )
endforeach

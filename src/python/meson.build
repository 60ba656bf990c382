# The package is laid out in the build folder too, so that PYTHONPATH=build/src/python imports it.
python_package = []
if for_wheel
  numpy_python = import('python').find_installation(pure: false)
  python_headers = numpy_python.dependency()
  subdir('carom')
elif get_option('python') == 'auto' and with_command and not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  # Debian's NumPy serves only Debian's own Python.
  foreach name : ['python3', '/usr/bin/python3']
    numpy_python = import('python').find_installation(name, modules: ['numpy'], required: false)
    python_headers = numpy_python.found() ? numpy_python.dependency(required: false) : dependency('', required: false)
    if python_headers.found()
      subdir('carom')
      break
    endif
  endforeach
endif

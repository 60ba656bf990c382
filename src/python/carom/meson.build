python_sources = [
  '__init__.py', '_columns.py', '_error.py', '_files.py', '_local.py', '_matrices.py', '_native.pyi', '_outcome.py',
  '_reading.py', '_records.py', '_results.py', '_set.py', '_solver.py', '_space.py', 'py.typed',
]

# The library is linked in and its names are hidden, so that another libcarom in the process cannot stand in.
python_package += numpy_python.extension_module(
  '_native',
  '../native/module.c',
  '../native/rows.c',
  '../native/tables.c',
  dependencies: [static_carom_dep, python_headers.as_system()],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  install: for_wheel,
  subdir: 'carom',
)
if for_wheel
  numpy_python.install_sources(python_sources, subdir: 'carom')
else
  foreach name : python_sources
    python_package += import('fs').copyfile(name)
  endforeach
endif

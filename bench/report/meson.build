# The Python program that draws the report, and the C that starts it.
program_files = [
  'answer.py',
  'appendix.py',
  'canvas.py',
  'document.py',
  'estimate.py',
  'main.py',
  'model.py',
  'page.css',
  'page.py',
  'palette.py',
  'plot_external.py',
  'plot_picture.py',
  'plot_residual.py',
  'plot_roofline.py',
  'plot_sizes.py',
  'plot_stages.py',
  'plot_threads.py',
  'probe.py',
  'reading.py',
  'section.py',
  'svg.py',
]
program_folder = get_option('datadir') / 'carom' / 'report'
program = []
foreach name : program_files
  program += import('fs').copyfile(name, install: true, install_dir: program_folder)
endforeach

# The way from the installed command to the program. (fs.relative_to needs Meson 1.3.)
up = []
down = (get_option('prefix') / program_folder).split('/')
shared = 0
foreach part : (get_option('prefix') / get_option('bindir')).split('/')
  if up.length() == 0 and shared < down.length() and part == down[shared]
    shared += 1
  elif part not in ['', '.']
    up += '..'
  endif
endforeach
way = up
foreach index : range(shared, down.length())
  way += down[index]
endforeach

report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'python.c',
    'report.c',
    c_args: '-DREPORT_FROM_BINDIR="@0@"'.format('/'.join(way)),
    dependencies: suite_dep,
  ),
  sources: program,
)

# The Python program that draws the report, and the C that starts it.
program_files = [
  'answer.html',
  'answer.py',
  'appendix.py',
  'canvas.py',
  'changes.py',
  'estimate.py',
  'exhibits.py',
  'history.py',
  'main.py',
  'migration.py',
  'model.py',
  'page.css',
  'page.html',
  'page.py',
  'palette.py',
  'parts.html',
  'plot_error.py',
  'plot_history.py',
  'plot_picture.py',
  'plot_profile.py',
  'plot_ranks.py',
  'plot_roofline.py',
  'plot_sizes.py',
  'plot_stages.py',
  'plot_threads.py',
  'race.py',
  'reading.py',
  'solver_lines.py',
  'svg.py',
  'tables.py',
  'typed.py',
]
# One command for all, for fs.copyfile starts Meson anew for each.
program = custom_target(
  'report_program',
  input: program_files,
  output: program_files,
  command: ['cp', '@INPUT@', '@OUTDIR@'],
  install: true,
  install_dir: report_folder,
)

# The first python3 on the path is often a private one, without the system's packages. If neither
# has the report's, the later one is kept, for that is where python3-matplotlib will go.
python_path = 'python3'
has_packages = 'import sys, jinja2, matplotlib as m; assert sys.version_info >= (3, 10) and m.__version_info__ >= (3, 6)'
foreach name : meson.is_cross_build() ? [] : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if candidate.found()
    # It prints its own path, for a wrapper such as pyenv's may run another Python tomorrow.
    probe = run_command(candidate, '-Bc', 'import sys; print(sys.executable); ' + has_packages, env: {'MPLBACKEND': ''}, check: false)
    python_path = probe.stdout() != '' ? probe.stdout().strip() : python_path
    if probe.returncode() == 0
      break
    endif
  endif
endforeach

paths = configuration_data()
paths.set_quoted('REPORT_FROM_BINDIR', from_bindir[report_folder])
paths.set_quoted('REPORT_PYTHON', python_path)
configure_file(output: 'report_paths.h', configuration: paths)
report_library = static_library('report', 'python.c', 'report.c', 'stored.c', dependencies: bench_dep, override_options: plumbing_options)
report_dep = declare_dependency(link_with: report_library, sources: program)

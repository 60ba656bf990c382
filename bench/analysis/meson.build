bench_sources += files(
  'convergence.c',
  'error_curve.c',
  'picture.c',
  'ranking.c',
)

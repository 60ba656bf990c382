bench_sources += files(
  'error_curve.c',
  'picture.c',
  'ranking.c',
)

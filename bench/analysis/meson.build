bench_sources += files(
  'picture.c',
  'ranking.c',
)

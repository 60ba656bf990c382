bench_sources += files(
  'cases.c',
  'fixture.c',
  'price.c',
  'rounds.c',
  'shim.cpp',
  'statistics.c',
)

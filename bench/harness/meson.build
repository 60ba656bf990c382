bench_sources += files(
  'cases.c',
  'collection.c',
  'fixture.c',
  'price.c',
  'rounds.c',
  'shim.cpp',
  'statistics.c',
)

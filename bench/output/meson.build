bench_sources += files(
  'csv.c',
  'host.c',
  'recommendation.c',
  'results.c',
  'summarise.c',
  'text_table.c',
)

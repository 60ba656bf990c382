bench_sources += files(
  'contest.c',
  'profile_write.c',
  'race.c',
)

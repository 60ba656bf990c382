scene_sources = files(
  'builder.c',
  'find.c',
  'generate.c',
  'pile.c',
  'regular.c',
)

scene_sources = files(
  'builder.c',
  'find.c',
  'near.c',
  'generate.c',
  'pile.c',
  'regular.c',
)

scene_sources = files(
  'builder.c',
  'cover.c',
  'find.c',
  'generate.c',
  'meet.c',
  'near.c',
  'pile.c',
  'regular.c',
)

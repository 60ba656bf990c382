scene_sources = files(
  'builder.c',
  'collider.c',
  'cover.c',
  'find.c',
  'generate.c',
  'impact.c',
  'meet.c',
  'near.c',
  'pile.c',
  'regular.c',
  'step.c',
  'trace.c',
)

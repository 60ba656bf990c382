scene_sources = files(
  'bounding_circles.c',
  'broad_phase.c',
  'builder.c',
  'collider.c',
  'find.c',
  'generate.c',
  'impact.c',
  'narrow_phase.c',
  'pile.c',
  'regular.c',
  'step.c',
  'trajectory.c',
)

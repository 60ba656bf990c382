# These are compiled once for each space; see point.h.
in_both_spaces = files(
  'bounds.c',
  'bounds_tree.c',
  'broad_phase.c',
  'find.c',
  'record.c',
)
scene_3d = static_library(
  'scene_3d',
  in_both_spaces,
  'geometry_3d.c',
  c_args: '-DDIMENSIONS=3',
  dependencies: static_carom_dep,
  override_options: suite_options,
  build_by_default: false,
)

scene_sources = in_both_spaces + files(
  'boxes.c',
  'builder.c',
  'builder_3d.c',
  'collider.c',
  'contact_list.c',
  'generate.c',
  'impact.c',
  'narrow_phase_2d.c',
  'neighbours.c',
  'pile.c',
  'regular.c',
  'rigid_movement.c',
  'rigid_rounds.c',
  'rigid_scheme.c',
  'rigid_velocities.c',
  'running_scene.c',
  'seams.c',
  'soft_scheme.c',
  'sphere_pile.c',
  'step.c',
  'time_of_impact_2d.c',
  'tracker.c',
  'trajectory.c',
)

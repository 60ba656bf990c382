# These are compiled once for each space; see point.h.
in_both_spaces = files(
  'bounds.c',
  'bounds_tree.c',
  'broad_phase.c',
  'contact_list.c',
  'find.c',
  'impact.c',
  'neighbours.c',
  'record.c',
  'rigid_movement.c',
  'rigid_rounds.c',
  'rigid_scheme.c',
  'rigid_velocities.c',
  'seams.c',
  'soft_scheme.c',
  'stepper.c',
  'tracker.c',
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
  'generate.c',
  'narrow_phase_2d.c',
  'pile.c',
  'regular.c',
  'running_scene.c',
  'sphere_pile.c',
  'step.c',
  'time_of_impact_2d.c',
  'trajectory.c',
)

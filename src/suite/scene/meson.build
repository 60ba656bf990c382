scene_sources = files(
  'collide/bounds.c',
  'collide/bounds_tree.c',
  'collide/boxes.c',
  'collide/broad_phase.c',
  'collide/collider.c',
  'collide/contact_list.c',
  'collide/find.c',
  'collide/geometry.c',
  'collide/geometry_2d.c',
  'collide/geometry_3d.c',
  'collide/impact.c',
  'collide/neighbours.c',
  'collide/tracker.c',
  'generate/builder.c',
  'generate/generate.c',
  'generate/pairs.c',
  'generate/pile.c',
  'generate/regular.c',
  'generate/sphere_pile.c',
  'simulate/rigid.c',
  'simulate/running_scene.c',
  'simulate/soft.c',
  'simulate/trajectory.c',
  'simulate/world.c',
)

# Until the suite's own list stops naming it.
scene_3d = static_library('scene_3d', 'collide/geometry.c', dependencies: static_carom_dep, build_by_default: false)

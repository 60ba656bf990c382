# One entry for each schedule, which is the file schedule/NAME.c.
schedules = ['colour', 'tiled']

library_sources = files(
  'api/call.c',
  'api/capture.c',
  'api/inspect.c',
  'api/open.c',
  'api/options.c',
  'api/pairs.c',
  'api/plan.c',
  'api/solve.c',
  'api/solver.c',
  'api/step.c',
  'columns/columns.c',
  'columns/error.c',
  'columns/inertia.c',
  'columns/names.c',
  'columns/rows.c',
  'columns/space.c',
  'columns/tables.c',
  'kind/classify.c',
  'kind/kind.c',
  'machine/affinity.c',
  'machine/cgroup.c',
  'machine/cpu.c',
  'machine/float_mode.c',
  'machine/memory.c',
  'machine/quota.c',
  'machine/topology.c',
  'method/gauss_seidel.c',
  'method/momentum.c',
  'method/names.c',
  'method/soft_step.c',
  'method/verdict.c',
  'plan/clusters.c',
  'plan/colour.c',
  'plan/colours.c',
  'plan/given.c',
  'plan/greedy.c',
  'plan/hashed.c',
  'plan/keys.c',
  'plan/kinds.c',
  'plan/locality.c',
  'plan/manifold.c',
  'plan/number.c',
  'plan/overflow.c',
  'plan/place.c',
  'plan/tile.c',
  'plan/tile_builder.c',
  'plan/windows.c',
  'select/choose.c',
  'select/explain.c',
  'select/orderings.c',
  'select/profile.c',
  'select/profile_read.c',
  'select/variant.c',
  'state/bounce.c',
  'state/by_kind.c',
  'state/chosen.c',
  'state/diagnose.c',
  'state/drift.c',
  'state/explain.c',
  'state/graph.c',
  'state/joints.c',
  'state/load.c',
  'state/load_bodies.c',
  'state/measure.c',
  'state/memory.c',
  'state/passes.c',
  'state/store.c',
  'state/ties.c',
  'threads/backoff.c',
  'threads/callbacks.c',
  'threads/dispatch.c',
  'threads/openmp.c',
  'threads/team.c',
)
schedule_entries = []
foreach name : schedules
  library_sources += files('schedule' / name + '.c')
  schedule_entries += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'schedule_list.h', configuration: {'EACH_SCHEDULE(X)': ' '.join(schedule_entries)})

kind_entries = []
foreach kind : kinds
  library_sources += files('kind' / kind[0] + '.c')
  kind_entries += 'X(@0@)'.format(kind[0])
endforeach
configure_file(output: 'kind_list.h', configuration: {'EACH_KIND_NAME(X)': ' '.join(kind_entries)})

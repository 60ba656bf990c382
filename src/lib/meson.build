# One entry for each schedule, which is the file schedule/NAME.c.
schedules = ['colour', 'tiled']

library_sources = files(
  'api/call.c',
  'api/capture.c',
  'api/open.c',
  'api/options.c',
  'api/pairs.c',
  'api/plan.c',
  'api/solve.c',
  'api/solver.c',
  'api/step.c',
  'columns/columns.c',
  'columns/diagnose.c',
  'columns/error.c',
  'columns/names.c',
  'columns/rows.c',
  'columns/tables.c',
  'machine/affinity.c',
  'machine/cgroup.c',
  'machine/cpu.c',
  'machine/float_mode.c',
  'machine/memory.c',
  'machine/quota.c',
  'machine/topology.c',
  'method/gauss_seidel.c',
  'method/soft_step.c',
  'plan/colour.c',
  'plan/greedy.c',
  'plan/manifold.c',
  'plan/number.c',
  'plan/ordering.c',
  'plan/place.c',
  'plan/tile.c',
  'select/choose.c',
  'select/explain.c',
  'select/profile.c',
  'select/profile_read.c',
  'select/variant.c',
  'state/chosen.c',
  'state/explain.c',
  'state/graph.c',
  'state/load.c',
  'state/measure.c',
  'state/memory.c',
  'state/passes.c',
  'state/store.c',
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

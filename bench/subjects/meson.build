subdir('peers')

# These run while the clock does.
subject_sources = files(
  'baseline.c',
  'cost_model.c',
  'group_subject.c',
  'groups.c',
  'plugins/apart.c',
  'plugins/handover.c',
  'plugins/isolation.c',
  'plugins/judgement.c',
  'plugins/plugin_subject.c',
  'plugins/roster.c',
  'plugins/search.c',
  'plugins/simple_impacts.c',
  'probes.c',
  'recast.c',
  'replay.c',
  'scene.c',
  'stopwatch.c',
  'subject.c',
  'variant.c',
)

# The scalar kernel's flags, which are also the fastest for this loop: pairing floats slows it.
plain = []
foreach name, flags : {'plain': [], 'plain_3d': ['-DDIMENSIONS=3']}
  plain += static_library(name, 'plain.c', c_args: no_vectors + flags, include_directories: includes)
endforeach

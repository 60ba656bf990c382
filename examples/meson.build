examples = {}
foreach name : ['engine', 'pairs']
  examples += {name: executable(name, name + '.c', dependencies: [carom_dep, libm], build_by_default: not meson.is_subproject())}
endforeach
if has_mpi
  examples += {'slabs': executable('slabs', 'slabs.c', dependencies: [carom_mpi_dep, libm], build_by_default: not meson.is_subproject())}
endif
shared_module('example', 'plugin.c', include_directories: includes, name_prefix: '', build_by_default: not meson.is_subproject())
subdir('chipmunk')

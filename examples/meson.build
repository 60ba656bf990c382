examples = {}
foreach name : ['engine', 'pairs']
  examples += {name: executable(name, name + '.c', dependencies: [carom_dep, libm], build_by_default: not meson.is_subproject())}
endforeach
subdir('chipmunk')

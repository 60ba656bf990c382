# Each adapter is its own library, for both Box2Ds call their header box2d/box2d.h.
found_peers = {}
if get_option('peers').allowed()
  cpp = meson.get_compiler('cpp')
  box2d3 = dependency('box2d', method: 'cmake', version: '>=3.2', modules: 'box2d::box2d', include_type: 'system', required: false)
  if box2d3.found()
    found_peers += {'box2d3': ['box2d3.c', box2d3]}
  endif
  box2d2 = cpp.find_library('box2d', required: false)
  uses_box2d2 = '#include <box2d/b2_world.h>\nint main() { return b2World(b2Vec2(0, 0)).GetBodyCount(); }'
  if box2d2.found() and cpp.links(uses_box2d2, dependencies: box2d2, name: 'Box2D 2.4')
    found_peers += {'box2d2': ['box2d2.cpp', box2d2]}
  endif
  chipmunk = cc.find_library('chipmunk', has_headers: 'chipmunk/chipmunk_private.h', required: get_option('peers'))
  if chipmunk.found()
    found_peers += {'chipmunk': ['chipmunk.c', chipmunk]}
  endif
endif

adapters = []
peer_entries = []
foreach name, peer : found_peers
  peer_entries += 'X(@0@)'.format(name)
  adapters += static_library('peer_' + name, peer[0], include_directories: includes, dependencies: peer[1])
endforeach
configure_file(output: 'peer_list.h', configuration: {'EACH_PEER(X)': ' '.join(peer_entries)})
peers_dep = declare_dependency(
  link_with: static_library('peers', 'peer_subject.c', 'peer.c', include_directories: includes, link_with: adapters),
)

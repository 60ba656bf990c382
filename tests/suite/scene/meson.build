foreach name : ['boxes_3d', 'broad_phase', 'find', 'find_3d', 'generated_3d', 'impacts', 'impacts_3d',
                'running_scenes', 'scene', 'soft', 'step']
  programs += {'suite/scene/test_' + name: []}
endforeach
foreach name : ['scenes', 'collide', 'simulate', 'spheres', 'outputs']
  scripts += 'suite/scene/test_' + name
endforeach

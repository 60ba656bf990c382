programs += {'suite/formats/test_files': [suite_dep]}
foreach name : ['capture', 'doubles', 'fclib', 'files_3d', 'hdf5', 'lammps', 'limits', 'misreadings', 'mixed_kinds', 'real_data', 'siconos_text', 'tables', 'table_frames', 'units', 'writing', 'xyz']
  scripts += 'suite/formats/test_' + name
endforeach
helpers += executable('capturing_engine', 'capturing_engine.c', dependencies: core_dep, build_by_default: false)

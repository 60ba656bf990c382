programs += {'suite/formats/test_files': [suite_dep]}
foreach name : ['advance_capture', 'capture', 'compliance_files', 'doubles', 'fclib', 'files_3d', 'hdf5', 'lammps', 'limits', 'misreadings', 'mixed_kinds', 'real_data', 'siconos_text', 'step_columns', 'tables', 'table_frames', 'units', 'writing', 'xyz']
  scripts += 'suite/formats/test_' + name
endforeach
foreach name : ['advancing_engine', 'capturing_engine']
  helpers += executable(name, name + '.c', dependencies: core_dep, build_by_default: false)
endforeach

text_reader_sources = files(
  'box_table.c',
  'delimited.c',
  'headroom.c',
  'ids.c',
  'lammps.c',
  'lammps_atoms.c',
  'lammps_data.c',
  'lammps_dump.c',
  'lammps_types.c',
  'read_bodies.c',
  'read_contacts.c',
  'read_set.c',
  'read_tables.c',
  'record.c',
  'settings_table.c',
  'table.c',
  'text_file.c',
)
text_reader_dependencies = [dependency('iconv'), dependency('zlib')]

hdf5 = dependency('hdf5', language: 'c', version: '>=1.10.2', include_type: 'system', required: get_option('hdf5'))
without_hdf5_sources = files('hdf5_absent.c')
io_sources = hdf5.found() ? files('hdf5_column.c', 'hdf5_read.c', 'hdf5_write.c') : without_hdf5_sources

io_sources += text_reader_sources + files(
  'json.c',
  'output.c',
  'paths.c',
  'write_set.c',
)
io_dependencies = text_reader_dependencies + [dependency('jansson'), hdf5]

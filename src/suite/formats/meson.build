text_reader_sources = files(
  'atoms/atom_file.c',
  'atoms/atom_rows.c',
  'atoms/frames.c',
  'csv/layout.c',
  'csv/number.c',
  'csv/read.c',
  'csv/title.c',
  'fclib/fit_2d.c',
  'fclib/fit_3d.c',
  'fclib/problem.c',
  'fclib/siconos_text.c',
  'fclib/to_local.c',
  'fclib/to_set.c',
  'lammps/atoms.c',
  'lammps/data.c',
  'lammps/dump.c',
  'folder.c',
  'read_set.c',
  'table/bodies_table.c',
  'table/box_table.c',
  'table/contacts_table.c',
  'table/conversion.c',
  'table/dimensions.c',
  'table/force_columns.c',
  'table/frame_column.c',
  'table/heading.c',
  'table/ids.c',
  'table/masses.c',
  'table/set_parts.c',
  'table/settings_table.c',
  'table/slices.c',
  'table/table.c',
  'table/units.c',
  'text/record.c',
  'text/text_file.c',
  'xyz/read.c',
)
text_reader_dependencies = [dependency('glib-2.0', version: '>=2.68', include_type: 'system'), dependency('icu-uc'), dependency('zlib')]

# Debian 12 has no pkg-config file for it.
cxsparse = cc.find_library(
  'cxsparse',
  has_headers: 'suitesparse/cs.h',
  header_args: uncached,
  required: get_option('cxsparse'),
)
text_reader_sources += files(cxsparse.found() ? 'fclib/condense.c' : 'fclib/condense_absent.c')
text_reader_dependencies += cxsparse

hdf5 = dependency('hdf5', language: 'c', version: '>=1.10.2', include_type: 'system', required: get_option('hdf5'))
without_hdf5_sources = files('hdf5/absent.c')
hdf5_sources = hdf5.found() ? files('hdf5/column.c', 'hdf5/fclib_read.c', 'hdf5/fclib_write.c', 'hdf5/group_table.c', 'hdf5/read.c', 'hdf5/write.c') : without_hdf5_sources

format_sources = text_reader_sources + hdf5_sources + files('csv/write.c', 'fclib/from_local.c', 'fclib/from_set.c', 'local_answer.c', 'table/output_table.c', 'write_set.c')
format_dependencies = text_reader_dependencies + [hdf5]

io_sources = files(
  'ids.c',
  'json.c',
  'output.c',
  'read_bodies.c',
  'read_contacts.c',
  'record.c',
  'table.c',
  'text_file.c',
  'write_set.c',
)
io_dependencies = [dependency('jansson'), dependency('iconv')]

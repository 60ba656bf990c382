# Fuzzers for the parsers. scripts/fuzz runs them under libFuzzer; the tests replay their seeds.
# The readers are built again with a tiny block, so that short inputs move the window.
has_libfuzzer = cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')
fuzz_flags = has_libfuzzer ? ['-fsanitize=fuzzer-no-link'] : []
# Not the whole core, for the kernels take minutes to build with sanitisers.
base_sources = []
foreach name : ['lib/columns/inertia.c', 'lib/columns/names.c', 'lib/columns/space.c', 'lib/machine/cgroup.c', 'lib/machine/cpu.c', 'lib/machine/memory.c', 'lib/method/names.c', 'lib/ranks/exact_sum.c', 'lib/ranks/ranks.c', 'lib/select/orderings.c', 'suite/set/set.c', 'suite/set/user_data.c', 'suite/util/failure.c', 'suite/util/free_memory.c', 'suite/util/progress.c', 'suite/util/text.c']
  base_sources += files('../../src' / name)
endforeach
reader_dependencies = [declare_dependency(include_directories: includes), libm] + text_reader_dependencies
small_block_readers = declare_dependency(
  link_with: static_library(
    'small_block_readers',
    text_reader_sources + without_hdf5_sources + base_sources + files('names_only.c', 'target.c'),
    c_args: ['-DTEXT_BLOCK=64'] + fuzz_flags,
    dependencies: reader_dependencies,
    override_options: has_libfuzzer ? [] : plumbing_options,
    build_by_default: false,
  ),
  dependencies: reader_dependencies,
)

foreach name : ['tables', 'lammps']
  replay = executable(
    'replay_' + name,
    [name + '.c', 'replay.c'],
    dependencies: small_block_readers,
    build_by_default: false,
  )
  test('fuzz_' + name, replay, args: meson.current_source_dir() / 'seeds' / name, timeout: 600)
  if has_libfuzzer
    executable(
      'fuzz_' + name,
      name + '.c',
      c_args: fuzz_flags,
      link_args: '-fsanitize=fuzzer',
      dependencies: small_block_readers,
      build_by_default: false,
    )
  endif
endforeach

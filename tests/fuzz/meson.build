# With any compiler, the target runs on seeded mutations of small files as an ordinary test.
fuzz_replay = executable('fuzz_replay', 'readers.c', 'replay.c', dependencies: test_dep)
test('readers', fuzz_replay, suite: 'fuzz', timeout: 300)

# With clang it is also a libFuzzer program; readers.c says how to run it.
if cc.get_id() == 'clang'
  executable(
    'fuzz_readers',
    'readers.c',
    dependencies: test_dep,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif

test(
  'core',
  executable(
    'test-core',
    files('../daemon/fixtures.c', 'groups_test.c', 'mishaps_test.c', 'storms_test.c'),
    dependencies: test_support,
  ),
  args: criterion_args,
  depends: gpuprocd,
  timeout: 900,
)

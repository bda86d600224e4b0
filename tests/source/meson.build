test(
  'source',
  executable(
    'test-source',
    files(
      'demo_test.c',
      'fixture_test.c',
      'follow_test.c',
      'reader_test.c',
      'round_trip_test.c',
      'script_test.c',
      'scripted_kernel.c',
      'tracker_test.c',
    ),
    dependencies: [recording, test_support, tracker],
  ),
  args: criterion_args,
  timeout: 600,
)

subdir('live')

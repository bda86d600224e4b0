test(
  'common',
  executable(
    'test-common',
    files(
      'containers_test.c',
      'duration_test.c',
      'moment_test.c',
      'socket_path_test.c',
      'support_test.c',
      'text_test.c',
    ),
    dependencies: test_support,
  ),
  args: criterion_args,
  timeout: 600,
)

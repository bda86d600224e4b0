stub_server = executable('stub-server', 'stub_server.c', dependencies: server)

test(
  'server',
  executable(
    'test-server',
    files('framer_test.c', 'load_test.c', 'replies_test.c', 'socket_file_test.c'),
    dependencies: [server, test_support],
  ),
  args: criterion_args,
  depends: stub_server,
  timeout: 600,
)

test(
  'top',
  executable(
    'test-top',
    files('pane.c', 'terminal_test.c', 'timeline_test.c', 'view_test.c'),
    top_timeline,
    dependencies: test_support,
  ),
  args: criterion_args,
  depends: [gpuprocd, gpuprocctl, gpuproc_top],
  timeout: 600,
)

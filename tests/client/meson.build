test(
  'client',
  executable(
    'test-client',
    files(
      'channel_test.c',
      'doctor_test.c',
      'fixture.c',
      'past_test.c',
      'present_test.c',
      'readme_test.c',
      'record_test.c',
      'report_test.c',
      'session_test.c',
      'show_test.c',
      'usage_test.c',
    ),
    dependencies: [test_support, client_commands, simmac_driver],
  ),
  args: criterion_args,
  depends: [gpuprocd, gpuprocctl, metrics_page, gpuprocd_sim, simmac_record],
  timeout: 600,
)

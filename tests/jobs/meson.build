jobs_actor = executable('actor', 'actor.c')

test(
  'jobs',
  executable(
    'test-jobs',
    files(
      'account_test.c',
      'budget_test.c',
      'buffers_test.c',
      'exits_test.c',
      'lab.c',
      'named_test.c',
      'recipes_test.c',
      'report_test.c',
      'transparency_test.c',
      'wait_test.c',
    ),
    dependencies: [test_support, client_commands, simmac_driver],
  ),
  args: criterion_args,
  depends: [gpuprocd, gpuprocctl, gpuprocd_sim, jobs_actor],
  timeout: 900,
)

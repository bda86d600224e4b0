test(
  'darwin',
  executable(
    'test-darwin',
    files(
      'apps_test.c',
      'clocks_test.c',
      'dump_test.c',
      'faults_test.c',
      'gpu_test.c',
      'metered_test.c',
      'probe.c',
      'processes_test.c',
      'rails_test.c',
      'sensors_test.c',
    ),
    dependencies: [darwin_on_simmac, recording, test_support],
  ),
  args: criterion_args,
  depends: [gpuprocd, simmac_record],
  timeout: 600,
)

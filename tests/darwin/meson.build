darwin_tests = files(
  'apps_test.c',
  'clocks_test.c',
  'dump_test.c',
  'faults_test.c',
  'gpu_test.c',
  'probe.c',
  'processes_test.c',
  'rails_test.c',
  'sensors_test.c',
)
darwin_test_programs = []
if is_variable('gpuprocd')
  darwin_tests += files('metered_test.c')
  darwin_test_programs += [gpuprocd, simmac_record]
endif

test(
  'darwin',
  executable(
    'test-darwin',
    darwin_tests,
    dependencies: [darwin_on_simmac, recording, test_support],
  ),
  args: criterion_args,
  depends: darwin_test_programs,
  timeout: 600,
)

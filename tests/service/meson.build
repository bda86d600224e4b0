staged = [
  executable('staged-gpuprocctl', 'staged_gpuprocctl.c', dependencies: client_commands),
  # agent.c is what compares the daemon's version with its own.
  executable(
    'newer-gpuprocctl',
    files('staged_gpuprocctl.c', '../../client/service/agent.c'),
    c_args: ['-UGPUPROC_VERSION', '-DGPUPROC_VERSION="999"'],
    dependencies: client_commands,
  ),
]

service_tests = files('at_boot_test.c', 'install_test.c', 'manual_test.c', 'plist_test.c')
if platform == 'linux'
  service_tests += files('no_launchd_test.c')
endif

# The interpreter itself: launchctl gets no environment, which a version manager's shim would need.
service_python = run_command(
  find_program('python3'),
  '-c',
  'import sys; print(sys.executable)',
  check: true,
).stdout().strip()

test(
  'service',
  executable(
    'test-service',
    service_tests,
    'stage.c',
    c_args: [
      '-DPYTHON="@0@"'.format(service_python),
      '-DSTAGED_GPUPROCCTL="@0@"'.format(staged[0].full_path()),
      '-DNEWER_GPUPROCCTL="@0@"'.format(staged[1].full_path()),
    ],
    dependencies: [client_commands, test_support],
  ),
  args: criterion_args,
  depends: staged + manual + [gpuprocd, gpuprocctl],
  timeout: 900,
)

web_tests = files('fixture.c', 'metrics_test.c')
web_test_dependencies = [client_commands, test_support]
if web_programs.length() > 0
  web_tests += files(
    '../service/stage.c',
    'address_test.c',
    'agent_test.c',
    'page_test.c',
    'prometheus_test.c',
    'serve_test.c',
  )
  # On a Mac it would open a window.
  if platform == 'linux'
    web_tests += files('window_test.c')
  endif
  web_test_dependencies += web_site
endif

test(
  'web',
  executable(
    'test-web',
    web_tests,
    c_args: [
      '-DPYTHON="@0@"'.format(service_python),
      '-DSTAGED_GPUPROCCTL="@0@"'.format(staged[0].full_path()),
    ],
    dependencies: web_test_dependencies,
  ),
  args: criterion_args,
  depends: web_programs + [staged[0], gpuprocd, gpuprocctl],
  timeout: 900,
)

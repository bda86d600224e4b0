# On the host's own kernel, which cannot be linked beside the scripted one.
threads = dependency('threads')
actor = executable('actor', 'actor.c', dependencies: threads)

live_source_tests = files('processes_test.c', 'stage.c')
if platform == 'linux'
  live_source_tests += files('linux_test.c')
endif

test(
  'source-live',
  executable('test-source-live', live_source_tests, dependencies: [platform_source, test_support]),
  args: criterion_args,
  depends: actor,
  timeout: 600,
)

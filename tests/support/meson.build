# Most tests spend their time waiting for another process.
criterion_args = ['--jobs=4']

test_support_args = [
  '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
]

test_support = declare_dependency(
  link_with: static_library(
    'test_support',
    files(
      'connection.c',
      'dice.c',
      'expect.c',
      'mac.c',
      'program.c',
      'scratch.c',
      'test_daemon.c',
      'wait.c',
    ),
    c_args: test_support_args,
    dependencies: [common, criterion],
  ),
  compile_args: test_support_args,
  dependencies: [common, criterion],
)

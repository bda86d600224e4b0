common_sources = files(
  'alloc.c',
  'array.c',
  'buffer.c',
  'duration.c',
  'metric_json.c',
  'metrics.c',
  'moment.c',
  'problem.c',
  'socket_path.c',
  'text.c',
)

common = declare_dependency(
  link_with: static_library(
    'common',
    common_sources,
    'credentials_' + platform + '.c',
    'socket_path_' + platform + '.c',
    c_args: strict_warnings,
    include_directories: root,
    dependencies: [jansson, libm],
  ),
  include_directories: root,
  dependencies: [jansson, libm],
)

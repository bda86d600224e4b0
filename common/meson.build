common_sources = files('alloc.c', 'array.c', 'buffer.c', 'metrics.c', 'problem.c')

common = declare_dependency(
  link_with: static_library(
    'common',
    common_sources,
    c_args: strict_warnings,
    include_directories: root,
    dependencies: [jansson, libm],
  ),
  include_directories: root,
  dependencies: [jansson, libm],
)

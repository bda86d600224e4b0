reading = declare_dependency(
  link_with: static_library(
    'reading',
    files('sampler/cadence.c', 'source/reading.c'),
    c_args: strict_warnings,
    dependencies: common,
  ),
  dependencies: common,
)

subdir('source/processes')
subdir('source/darwin')
subdir('source/linux')
subdir('recording')
subdir('server')

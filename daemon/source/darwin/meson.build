# On every host, because the tests build these against the simulated Mac.
darwin_sources = files(
  'accelerator.c',
  'app_names.c',
  'battery.c',
  'cf.c',
  'clients.c',
  'clock_tables.c',
  'coalitions.c',
  'cpu_report.c',
  'dump.c',
  'dump_channels.c',
  'dump_registry.c',
  'gpu_report.c',
  'host.c',
  'ioreport.c',
  'kernel.c',
  'machine.c',
  'process_identity.c',
  'rail_sum.c',
  'sensors.c',
  'smc.c',
  'source.c',
  'statistics.c',
  'system.c',
)

if platform == 'darwin'
  darwin_dependencies = [
    reading,
    tracker,
    dependency('appleframeworks', modules: ['CoreFoundation', 'IOKit']),
  ]
  platform_source = declare_dependency(
    link_with: static_library(
      'darwin_source',
      darwin_sources,
      c_args: strict_warnings,
      dependencies: darwin_dependencies,
    ),
    dependencies: darwin_dependencies,
  )
endif

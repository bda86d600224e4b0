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

daemon_options = files('options.c')

# All but `main` and a source, so that tests can link it with the simulated Mac.
daemon_dependencies = [reading, recording, server, tracker, libuv, dependency('threads')]
daemon_core = declare_dependency(
  link_with: static_library(
    'daemon',
    daemon_options,
    files(
      'daemon.c',
      'engine.c',
      'heap_' + platform + '.c',
      'history/counters.c',
      'history/cursor.c',
      'history/events.c',
      'history/history.c',
      'history/packing.c',
      'history/range.c',
      'history/roster.c',
      'history/series.c',
      'history/sharing.c',
      'history/slice.c',
      'history/tiers.c',
      'jobs/exits.c',
      'jobs/job.c',
      'jobs/jobs.c',
      'jobs/ledger.c',
      'log.c',
      'meter/app_costs.c',
      'meter/app_remainders.c',
      'meter/apps.c',
      'meter/claims.c',
      'meter/clients.c',
      'meter/flow.c',
      'meter/meter.c',
      'meter/process.c',
      'meter/queues.c',
      'meter/rail.c',
      'meter/residency.c',
      'meter/window_processes.c',
      'meter/window_system.c',
      'methods/accounts.c',
      'methods/clients.c',
      'methods/counters.c',
      'methods/dump.c',
      'methods/events.c',
      'methods/fresh.c',
      'methods/history.c',
      'methods/job.c',
      'methods/job_report.c',
      'methods/methods.c',
      'methods/params.c',
      'methods/process.c',
      'methods/readings.c',
      'methods/result.c',
      'methods/rows.c',
      'methods/snapshot.c',
      'methods/snapshot_cache.c',
      'methods/span.c',
      'methods/status.c',
      'methods/steps.c',
      'methods/summary.c',
      'sampler/feed.c',
      'sampler/lane.c',
      'sampler/replayer.c',
      'sampler/sampler.c',
    ),
    c_args: strict_warnings,
    dependencies: daemon_dependencies,
  ),
  dependencies: daemon_dependencies,
)

gpuprocd = executable(
  'gpuprocd',
  'main.c',
  c_args: strict_warnings,
  dependencies: [daemon_core, platform_source],
  install: true,
)

command_names += ['run', 'job', 'wait']
command_sources += files(
  'budgets.c',
  'child.c',
  'condition.c',
  'figures.c',
  'job.c',
  'maxrss_@0@.c'.format(platform),
  'relay.c',
  'report_file.c',
  'run.c',
  'view.c',
  'wait.c',
)

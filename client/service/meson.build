command_names += 'service'
command_sources += files(
  'agent.c',
  'command.c',
  'install.c',
  'launchctl.c',
  'launchd_host_@0@.c'.format(platform),
  'owner.c',
  'plan.c',
  'plist.c',
  'report.c',
  'upkeep.c',
)

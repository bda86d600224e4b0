service_template = configure_file(
  input: 'template.c.in',
  output: 'template.c',
  configuration: {'text': agent_template.replace('"', '\\"').replace('\n', '\\n')},
)

command_names += 'service'
command_sources += [service_template] + files(
  'agent.c',
  'command.c',
  'file.c',
  'install.c',
  'launchctl.c',
  'launchd_host_@0@.c'.format(platform),
  'owner.c',
  'plan.c',
  'plist.c',
  'report.c',
  'upkeep.c',
)

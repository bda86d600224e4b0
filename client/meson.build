client_core_sources = files(
  'core/command.c',
  'core/channel.c',
  'core/descriptor.c',
  'core/failure.c',
  'core/file.c',
  'core/flags.c',
  'core/help.c',
  'core/invocation.c',
  'core/new_file.c',
  'core/private_daemon.c',
  'core/program.c',
  'core/session.c',
  'core/sibling.c',
  'core/stream.c',
  'core/subject.c',
  'core/value.c',
  'core/waiting.c',
  'report/daemon.c',
  'report/report.c',
  'report/shares.c',
  'show/chart.c',
  'show/csv.c',
  'show/facts.c',
  'show/format.c',
  'show/notes.c',
  'show/output.c',
  'show/rows.c',
  'show/say.c',
  'show/table.c',
  'show/terminal.c',
)

# gpuprocctl starts for every poll of a status bar, so it loads no library but jansson and libc.
client_core = declare_dependency(
  link_with: static_library(
    'client_core',
    client_core_sources,
    files('core/host_@0@.c'.format(platform)),
    c_args: strict_warnings,
    dependencies: common,
  ),
  dependencies: common,
)

# Each folder adds to these. The name 'socket_path' stands for `const Command command_socket_path`.
# Help lists each group's commands in this order.
command_names = []
command_sources = []

subdir('top')
subdir('commands')
subdir('jobs')
subdir('web')
subdir('service')
subdir('python')

declarations = []
addresses = []
foreach name : command_names
  declarations += 'command_' + name
  addresses += '&command_' + name
endforeach
command_table = configure_file(
  input: 'commands.c.in',
  output: 'commands.c',
  configuration: {'declarations': ', '.join(declarations), 'addresses': ', '.join(addresses)},
)

# Every command, and the table `commands`: for gpuprocctl, and for what describes it.
client_commands = declare_dependency(
  link_with: static_library(
    'client_commands',
    command_sources,
    command_table,
    c_args: strict_warnings,
    dependencies: client_core,
  ),
  dependencies: client_core,
)

gpuprocctl = executable(
  'gpuprocctl',
  'main.c',
  c_args: strict_warnings,
  dependencies: client_commands,
  install: true,
)

# Prints docs/metrics.md.
metrics_page = executable('metrics-page', 'metrics_page.c', c_args: strict_warnings, dependencies: common)

subdir('manual')

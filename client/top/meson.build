command_names += 'top'
command_sources += files('command.c')

# The ncurses of macOS handles wide characters under its plain name.
ncurses = (
  platform == 'darwin' ? cc.find_library('ncurses') : dependency('ncursesw', include_type: 'system')
)

top_timeline = files('timeline.c')

gpuproc_top = executable(
  'gpuproc-top',
  top_timeline,
  files(
    'columns.c',
    'command.c',
    'details.c',
    'draw_charts.c',
    'draw_details.c',
    'draw_energy.c',
    'draw_frame.c',
    'draw_help.c',
    'draw_table.c',
    'fetch.c',
    'keys.c',
    'layout.c',
    'listing.c',
    'main.c',
    'screen.c',
    'series.c',
    'terminfo.c',
  ),
  c_args: strict_warnings,
  dependencies: [client_core, ncurses],
  install: true,
)

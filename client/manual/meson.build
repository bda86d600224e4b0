manual_sources = files('daemon_flags.c', 'main.c', 'roff.c', 'shells.c') + daemon_options

if meson.can_run_host_binaries()
  make_manual = executable(
    'make-manual',
    manual_sources,
    c_args: strict_warnings,
    dependencies: client_commands,
  )
else
  # The tables are C, so a cross build compiles them again, for the machine that builds.
  builder = build_machine.system()
  builder_jansson = dependency('jansson', native: true, required: false)
  if not builder_jansson.found()
    warning('No manual pages or completions: a cross build needs the build machine\'s jansson too')
    subdir_done()
  endif
  make_manual = executable(
    'make-manual',
    manual_sources,
    common_sources,
    client_core_sources,
    command_sources,
    command_table,
    '../core/host_@0@.c'.format(builder),
    '../../common/credentials_@0@.c'.format(builder),
    '../../common/socket_path_@0@.c'.format(builder),
    c_args: [
      builder == 'darwin' ? '-D_DARWIN_C_SOURCE' : '-D_GNU_SOURCE',
      '-DGPUPROC_VERSION="@0@"'.format(meson.project_version()),
    ],
    include_directories: root,
    dependencies: [builder_jansson, meson.get_compiler('c', native: true).find_library('m')],
    native: true,
  )
endif

manual = []
foreach program : ['gpuprocctl', 'gpuprocd']
  foreach page : [
    [program + '.1.in', program + '.1', get_option('mandir') / 'man1'],
    ['completion.zsh.in', '_' + program, get_option('datadir') / 'zsh/site-functions'],
    ['completion.bash.in', program + '.bash', get_option('datadir') / 'bash-completion/completions'],
    ['completion.fish.in', program + '.fish', get_option('datadir') / 'fish/vendor_completions.d'],
  ]
    manual += custom_target(
      input: page[0],
      output: page[1],
      command: [make_manual, program, '@INPUT@'],
      capture: true,
      install: true,
      install_dir: page[2],
    )
  endforeach
endforeach

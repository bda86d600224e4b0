# Configure with CC=clang -Dfuzz=true -Dc_args=-fsanitize=fuzzer-no-link, and with the sanitizers.
# Run with -close_fd_mask=2, which hides the daemon's log.
if not get_option('fuzz')
  subdir_done()
endif

embedded_daemon = declare_dependency(
  sources: files('embedded_daemon.c', 'mutator.c'),
  compile_args: '-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir()),
  dependencies: [daemon_core, platform_source],
)

foreach name, tested : {
  'condition': client_commands,
  'recording': embedded_daemon,
  'requests': embedded_daemon,
  'times': common,
}
  executable('fuzz-' + name, name + '.c', link_args: '-fsanitize=fuzzer', dependencies: tested)
endforeach

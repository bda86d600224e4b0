server = declare_dependency(
  link_with: static_library(
    'server',
    files(
      'call.c',
      'framer.c',
      'peer.c',
      'server.c',
      'socket_file.c',
    ),
    c_args: strict_warnings,
    dependencies: [common, libuv],
  ),
  dependencies: [common, libuv],
)

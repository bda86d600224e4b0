server = declare_dependency(
  link_with: static_library(
    'server',
    files(
      'call.c',
      'connection.c',
      'framer.c',
      'peer_' + platform + '.c',
      'server.c',
      'socket_file.c',
    ),
    c_args: strict_warnings,
    dependencies: [common, libuv],
  ),
  dependencies: [common, libuv],
)

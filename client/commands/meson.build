foreach name : [
  'snapshot',
  'get',
  'watch',
  'process',
  'clients',
  'summary',
  'history',
  'events',
  'record',
  'status',
  'doctor',
  'socket_path',
  'help',
]
  command_names += name
  command_sources += files(name + '.c')
endforeach

foreach name : [
  'snapshot',
  'socket_path',
  'help',
]
  command_names += name
  command_sources += files(name + '.c')
endforeach

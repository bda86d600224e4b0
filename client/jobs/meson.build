command_names += ['wait']
command_sources += files('condition.c', 'wait.c')

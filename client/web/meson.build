command_names += ['window', 'metrics', 'serve']
command_sources += files('commands.c', 'exposition.c', 'metrics.c')

web_programs = []
microhttpd = dependency(
  'libmicrohttpd',
  version: '>=0.9.75',
  required: get_option('serve'),
  include_type: 'system',
)
if not microhttpd.found()
  subdir_done()
endif

web_dependencies = [client_core, microhttpd, dependency('threads')]
web_site = declare_dependency(
  link_with: static_library(
    'web_site',
    files('address.c', 'assets.c', 'commands.c', 'exposition.c', 'relay.c', 'site.c', 'token.c'),
    c_args: strict_warnings,
    dependencies: web_dependencies,
  ),
  dependencies: web_dependencies,
)

viewer_dependencies = []
if platform == 'darwin'
  viewer_dependencies = [
    dependency('appleframeworks', modules: ['AppKit', 'WebKit']),
    cc.find_library('objc'),
  ]
endif

web_programs = [
  executable(
    'gpuproc-serve',
    'serve_main.c',
    c_args: strict_warnings,
    dependencies: web_site,
    install: true,
  ),
  executable(
    'gpuproc-window',
    files('viewer_@0@.c'.format(platform), 'window_main.c'),
    c_args: strict_warnings,
    dependencies: [web_site, viewer_dependencies],
    install: true,
  ),
]

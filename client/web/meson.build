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

media_types = {'html': 'text/html', 'css': 'text/css', 'js': 'text/javascript', 'svg': 'image/svg+xml'}
asset_rows = ''
foreach name : [
  'index.html',
  'icon.svg',
  'page.css',
  'charts.js',
  'dom.js',
  'feed.js',
  'format.js',
  'main.js',
  'report.js',
  'table.js',
]
  # A question mark could begin a trigraph.
  literal = import('fs').read('page' / name).replace('\\', '\\\\').replace('"', '\\"')
  literal = literal.replace('?', '\\?').replace('\n', '\\n')
  path = name == 'index.html' ? '' : name
  media_type = media_types[name.split('.')[1]]
  asset_rows += '{"/' + path + '", "' + media_type + '; charset=utf-8", "' + literal + '"},\n'
endforeach

web_dependencies = [client_core, microhttpd, dependency('threads')]
web_site = declare_dependency(
  link_with: static_library(
    'web_site',
    configure_file(input: 'assets.c.in', output: 'assets.c', configuration: {'assets': asset_rows}),
    files('../service/file.c', 'address.c', 'commands.c', 'exposition.c', 'relay.c', 'site.c', 'token.c'),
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

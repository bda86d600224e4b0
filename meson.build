project(
  'gpuproc',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
platform = host_machine.system()
if platform not in ['darwin', 'linux']
  error('gpuproc builds on macOS and Linux, not on ' + platform)
endif

add_project_arguments(
  platform == 'darwin' ? '-D_DARWIN_C_SOURCE' : '-D_GNU_SOURCE',
  '-DGPUPROC_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# For the programs, not the tests, whose macros trip several of these.
strict_warnings = cc.get_supported_arguments(
  '-Wconversion',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wpedantic',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
)

root = include_directories('.')
jansson = dependency('jansson', version: '>=2.14', include_type: 'system')
libuv = dependency('libuv', version: '>=1.44', include_type: 'system')
libm = cc.find_library('m')

subdir('common')
subdir('daemon')
subdir('launchd')
subdir('client')

criterion = dependency('criterion', required: get_option('tests'), include_type: 'system')
if criterion.found()
  subdir('tests')
endif

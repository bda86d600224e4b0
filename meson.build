project(
  'gpuproc',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # C23, by the only name that Debian 12's meson has for it.
  default_options: ['c_std=c2x', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
oldest_compiler = {'gcc': '16', 'clang': '19'}
if cc.get_define('__apple_build_version__') != ''
  oldest_compiler += {'clang': '17'}
endif
if cc.version().version_compare('<' + oldest_compiler.get(cc.get_id(), '0'))
  error(
    'gpuproc is written in C23 and needs GCC 16, clang 19 or Xcode 16.3 (Apple clang 17), or later.',
    'This is @0@ @1@: name another compiler in CC.'.format(cc.get_id(), cc.version()),
  )
endif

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
subdir('client')

criterion = dependency('criterion', required: get_option('tests'), include_type: 'system')
if criterion.found()
  subdir('tests')
endif

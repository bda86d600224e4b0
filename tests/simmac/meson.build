# Where the host is a Mac, its own libSystem headers serve.
simmac_includes = [include_directories('include/frameworks')]
if platform != 'darwin'
  simmac_includes += include_directories('include/libsystem')
endif

# For code that calls Apple's functions: it reaches the simulator's instead.
simmac_names = declare_dependency(
  compile_args: ['-include', meson.current_source_dir() / 'include/simmac_names.h'],
  include_directories: simmac_includes,
)

simmac_quoted_json = static_library('quoted_json', 'quoted_json.c', dependencies: common)

simmac = declare_dependency(
  link_with: static_library(
    'simmac',
    files(
      'mac/calls.c',
      'mac/cf_collections.c',
      'mac/cf_object.c',
      'mac/cf_values.c',
      'mac/clocks.c',
      'mac/coalitions.c',
      'mac/frame.c',
      'mac/ioreport.c',
      'mac/libproc.c',
      'mac/loader.c',
      'mac/mach.c',
      'mac/machine.c',
      'mac/notify.c',
      'mac/ports.c',
      'mac/power_sources.c',
      'mac/processes.c',
      'mac/registry.c',
      'mac/smc.c',
      'mac/sysctl.c',
    ),
    # The signatures are Apple's.
    c_args: '-Wno-unused-parameter',
    link_with: simmac_quoted_json,
    dependencies: [common, simmac_names, dependency('threads')],
  ),
  dependencies: [common, dependency('threads')],
)

simmac_driver = declare_dependency(
  link_with: static_library('simmac_driver', 'driver.c', dependencies: test_support),
  dependencies: test_support,
)

darwin_on_simmac = declare_dependency(
  link_with: static_library(
    'darwin_on_simmac',
    darwin_sources,
    c_args: strict_warnings,
    dependencies: [reading, tracker, simmac_names],
  ),
  dependencies: [reading, tracker, simmac],
)

simmac_record = executable('simmac-record', 'record.c', dependencies: [darwin_on_simmac, recording])

gpuprocd_sim = executable(
  'gpuprocd-sim',
  files('control.c', 'daemon_main.c'),
  dependencies: [daemon_core, darwin_on_simmac, libuv],
)

test(
  'simmac',
  executable(
    'test-simmac',
    files('daemon_test.c', 'iokit_test.c', 'kernel_test.c', 'misuse_test.c', 'record_test.c'),
    dependencies: [simmac, simmac_names, simmac_driver],
  ),
  args: criterion_args,
  depends: [gpuprocd, gpuprocd_sim, simmac_record],
  timeout: 600,
)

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

# The kernel_* functions come from whichever platform is linked beside it.
tracker = declare_dependency(
  link_with: static_library(
    'tracker',
    files('follow.c', 'script.c', 'tracker.c'),
    c_args: strict_warnings,
    dependencies: reading,
  ),
  dependencies: reading,
)

if platform == 'linux'
  # Whole, because the tracker calls back into it for the kernel_* functions.
  platform_source = declare_dependency(
    link_whole: static_library(
      'linux_source',
      files('kernel.c', 'listing.c', 'procfs.c', 'source.c'),
      c_args: strict_warnings,
      dependencies: reading,
    ),
    dependencies: tracker,
  )
endif

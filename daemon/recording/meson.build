recording = declare_dependency(
  link_with: static_library(
    'recording',
    files('fields.c', 'header.c', 'lines.c', 'patched.c', 'reader.c', 'roster.c', 'writer.c'),
    c_args: strict_warnings,
    dependencies: reading,
  ),
  dependencies: reading,
)

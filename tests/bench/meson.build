python = find_program('python3', required: false)
if not python.found()
  subdir_done()
endif

stopwatch = executable('stopwatch', 'stopwatch.c', dependencies: [common, libuv])

benchmark(
  'bench',
  python,
  args: ['-B', files('bench.py'), meson.project_build_root()],
  depends: web_programs + [gpuproc_top, gpuprocctl, gpuprocd, simmac_record, stopwatch],
  timeout: 3600,
)

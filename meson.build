project(
  'padext',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.3',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

if get_option('fuzzer')
  # Tracing comparisons would slow the kernels severalfold, and no case needs a magic number.
  add_project_arguments(
    '-fsanitize=fuzzer-no-link',
    '-fno-sanitize-coverage=trace-cmp,stack-depth',
    language: 'c',
  )
endif

subdir('src')

if get_option('core_tests') or get_option('fuzzer')
  subdir('tests/core')
endif

if get_option('python')
  # By pattern, since install_subdir() would take caches and stray binaries too.
  python_files = run_command(
    py,
    '-c', '''import glob, sys
for pattern in "padext/**/*.py", "padext/**/*.pyi":
    print(*sorted(glob.glob(pattern, root_dir=sys.argv[1], recursive=True)))''',
    meson.project_source_root(),
    check: true,
  ).stdout().split()
  py.install_sources(python_files, 'padext/py.typed', preserve_path: true)
endif

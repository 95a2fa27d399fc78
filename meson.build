project(
  'padext',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.3',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

subdir('src')

if get_option('python')
  py.install_sources(
    'padext/__init__.py',
    'padext/_config.py',
    'padext/_generic.py',
    'padext/_overlap.py',
    'padext/_roll.py',
    'padext/_threadpoolctl.py',
    subdir: 'padext',
  )
  py.install_sources(
    'padext/_numba/__init__.py',
    'padext/_numba/_abi.py',
    'padext/_numba/_arguments.py',
    'padext/_numba/_overloads.py',
    subdir: 'padext/_numba',
  )
endif

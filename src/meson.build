cc = meson.get_compiler('c')
if cc.get_id() not in ['gcc', 'clang', 'clang-cl']
  error('padext needs GCC or Clang. On Windows, set CC=clang-cl.')
endif
gnu_flag = cc.get_id() == 'clang-cl' ? '/clang:' : ''

# A fused multiply-add would round differently from NumPy.
common_args = [gnu_flag + '-ffp-contract=off']
# Planning code builds small structs field by field, and a vector load of those would stall.
scalar_args = [gnu_flag + (cc.get_id() == 'gcc' ? '-fno-tree-vectorize' : '-fno-slp-vectorize')]
includes = include_directories('.')
system_libraries = [dependency('threads'), cc.find_library('m', required: false)]

subdir('kernels')

core_library = static_library(
  'core',
  'base/layout.c',
  'base/platform.c',
  'core/adjoint/adjoint.c',
  'core/adjoint/axis_borders.c',
  'core/adjoint/copied_borders.c',
  'core/adjoint/tiles.c',
  'core/adjoint/value_gradients.c',
  'core/axis_map.c',
  'core/copy/copy_modes.c',
  'core/copy/levels.c',
  'core/copy/shuffles.c',
  'core/copy/walk.c',
  'core/filter/correlate.c',
  'core/filter/taps.c',
  'core/inplace/flat_roll.c',
  'core/inplace/halo.c',
  'core/inplace/shift.c',
  'core/modes.c',
  'core/pad.c',
  'core/plan.c',
  'core/ragged.c',
  'core/scheduler.c',
  'core/settings.c',
  'core/values/bands.c',
  'core/values/face.c',
  'core/values/odd.c',
  'core/values/ramps.c',
  'core/values/sideways.c',
  'core/values/stages.c',
  'core/values/statistics.c',
  'core/values/values.c',
  c_args: [common_args, scalar_args],
  include_directories: includes,
  dependencies: system_libraries,
  gnu_symbol_visibility: 'hidden',
)

core = declare_dependency(
  compile_args: common_args,
  include_directories: includes,
  link_with: [core_library, kernel_libraries],
  dependencies: system_libraries,
)

if get_option('python')
  py = import('python').find_installation(pure: false)
  numpy_include = run_command(
    py,
    ['-c', 'import numpy; print(numpy.get_include())'],
    check: true,
  ).stdout().strip()

  py.extension_module(
    '_padext',
    'numba/abi.c',
    'numba/keywords.c',
    'numba/numbers.c',
    'python/args/dilation.c',
    'python/args/integers.c',
    'python/args/items.c',
    'python/args/literals.c',
    'python/args/modes.c',
    'python/args/pairs.c',
    'python/args/sequences.c',
    'python/args/sizing.c',
    'python/args/values.c',
    'python/functions/correlate.c',
    'python/functions/fill_border.c',
    'python/functions/gradient.c',
    'python/functions/lax_pad.c',
    'python/functions/lax_pad_adjoint.c',
    'python/functions/pad.c',
    'python/functions/pad_adjoint.c',
    'python/functions/pad_stack.c',
    'python/functions/pad_to.c',
    'python/functions/pad_width_for.c',
    'python/functions/padded.c',
    'python/functions/roll.c',
    'python/functions/settings.c',
    'python/functions/unpad.c',
    'python/module.c',
    'python/runtime/arrays.c',
    'python/runtime/call.c',
    'python/runtime/copier.c',
    'python/runtime/errors.c',
    'python/runtime/execution.c',
    'python/runtime/request.c',
    'python/runtime/results.c',
    'python/runtime/state.c',
    'request/destination.c',
    'request/dilation.c',
    'request/errors.c',
    'request/keywords.c',
    'request/pad_job.c',
    'request/roll_job.c',
    'request/sizing.c',
    'request/widths.c',
    c_args: [
      scalar_args,
      '-DPADEXT_VERSION="@0@"'.format(meson.project_version()),
      # As a flag, because Meson refuses an absolute path into a venv inside the checkout.
      gnu_flag + '-isystem' + numpy_include,
    ],
    dependencies: core,
    install: true,
    subdir: 'padext',
  )
endif

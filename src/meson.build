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

tiers = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  tiers += {'avx2': [gnu_flag + '-mavx2']}
elif host_machine.cpu_family() == 'aarch64'
  tiers += {'neon': []}
endif

kernel_sources = files(
  'kernels/adjoint.c',
  'kernels/copy.c',
  'kernels/extreme.c',
  'kernels/mean.c',
  'kernels/median.c',
  'kernels/mirror.c',
  'kernels/program.c',
  'kernels/ramp.c',
  'kernels/stencil.c',
  'kernels/table.c',
  'kernels/widen.c',
)

kernel_libraries = []
tier_args = []
foreach tier, flags : tiers
  tier_args += '-DHAS_TIER_' + tier.to_upper()
  kernel_libraries += static_library(
    'kernels_' + tier,
    kernel_sources,
    c_args: [
      common_args,
      flags,
      gnu_flag + '-fno-trapping-math', # lets floor() and comparisons vectorise
      '-DTIER=' + tier,
      '-DTIER_' + tier.to_upper(),
    ],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

core_library = static_library(
  'core',
  'core/adjoint.c',
  'core/axis_map.c',
  'core/copy_modes.c',
  'core/correlate.c',
  'core/face.c',
  'core/flat_roll.c',
  'core/fold_copies.c',
  'core/fold_values.c',
  'core/levels.c',
  'core/odd.c',
  'core/pad.c',
  'core/parallel.c',
  'core/plan.c',
  'core/platform.c',
  'core/ragged.c',
  'core/ramps.c',
  'core/settings.c',
  'core/shift.c',
  'core/shuffles.c',
  'core/stages.c',
  'core/statistics.c',
  'core/swap.c',
  'core/taps.c',
  'core/walk.c',
  c_args: [common_args, scalar_args, tier_args],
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
    'abi/abi.c',
    'abi/keywords.c',
    'abi/numbers.c',
    'abi/output.c',
    'py/adjoint.c',
    'py/arrays.c',
    'py/call.c',
    'py/correlate.c',
    'py/deliver.c',
    'py/dilation.c',
    'py/execution.c',
    'py/fit.c',
    'py/generic.c',
    'py/interior.c',
    'py/items.c',
    'py/lax_pad.c',
    'py/modes.c',
    'py/module.c',
    'py/pad.c',
    'py/pad_stack.c',
    'py/pad_to.c',
    'py/pairs.c',
    'py/plain.c',
    'py/references.c',
    'py/request.c',
    'py/roll.c',
    'py/settings.c',
    'py/values.c',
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

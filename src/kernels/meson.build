tiers = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  tiers += {'avx2': [gnu_flag + '-mavx2']}
elif host_machine.cpu_family() == 'aarch64'
  tiers += {'neon': []}
endif

kernel_sources = files(
  'adjoint.c',
  'copy.c',
  'extreme.c',
  'mean.c',
  'median.c',
  'mirror.c',
  'program.c',
  'ramp.c',
  'stencil.c',
  'table.c',
  'widen.c',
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
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

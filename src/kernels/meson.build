# The tiers, from slowest to fastest. Each has its header in ../simd. 'needs' is C, for tiers.c.
cpu = host_machine.cpu_family()
tiers = [
  {'name': 'baseline', 'built': true},
  {'name': 'neon', 'built': cpu == 'aarch64'},
  {
    'name': 'avx2',
    'built': cpu == 'x86_64',
    'flags': [gnu_flag + '-mavx2', gnu_flag + '-mf16c'],
    'needs': 'x86_has(bit_AVX | bit_F16C, bit_AVX2, 0x6)',
  },
  {'name': 'avx512', 'built': false},  # only a name for PADEXT_SIMD
]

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
tier_names = []
built_tiers = []
foreach tier : tiers
  name = tier['name']
  tier_names += f'"@name@"'
  if tier['built']
    built_tiers += 'BUILT_TIER(@0@, @1@)'.format(name, tier.get('needs', 'true'))
    kernel_libraries += static_library(
      'kernels_' + name,
      kernel_sources,
      c_args: [
        common_args,
        tier.get('flags', []),
        gnu_flag + '-fno-trapping-math', # lets floor() and comparisons vectorise
        '-DTIER=' + name,
        '-DTIER_' + name.to_upper(),
      ],
      include_directories: includes,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach

configure_file(
  output: 'tier_list.h',
  configuration: {
    'TIER_NAMES': ', '.join(tier_names),
    'BUILT_TIERS': ' '.join(built_tiers),
    'BUILT_TIER_COUNT': built_tiers.length(),
  },
)
kernel_libraries += static_library(
  'tiers',
  'tiers.c',
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
)

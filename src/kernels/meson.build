# The tiers, from slowest to fastest. Each has its header in ../simd. 'needs' is C, for tiers.c.
cpu = host_machine.cpu_family()
tiers = [
  {
    'name': 'wide',
    'built': get_option('core_tests') or get_option('fuzzer'),
    'flags': [gnu_flag + '-O1', '-DNO_FORCED_INLINING'], # quick to compile
  },
  {'name': 'baseline', 'built': true},
  {'name': 'neon', 'built': cpu == 'aarch64'},
  {
    'name': 'avx2',
    'built': cpu == 'x86_64',
    'flags': [gnu_flag + '-mavx2', gnu_flag + '-mf16c'],
    'needs': 'x86_has(bit_AVX | bit_F16C, bit_AVX2, 0x6)',
  },
]

kernel_sources = files(
  'adjoint/adjoint.c',
  'convert/astype.c',
  'convert/cells.c',
  'convert/combine.c',
  'convert/convert.c',
  'convert/pixels.c',
  'copy/compile.c',
  'copy/copy.c',
  'copy/listed.c',
  'copy/program.c',
  'copy/stepped.c',
  'elementwise/chains.c',
  'elementwise/elementwise.c',
  'filter/stencil.c',
  'median/gather.c',
  'median/keys.c',
  'median/median.c',
  'median/quickselect.c',
  'odd/odd.c',
  'ramp/ramp.c',
  'reduce/extreme.c',
  'reduce/mean.c',
  'reduce/reducer.c',
  'reduce/sums.c',
  'table.c',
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
        gnu_flag + '-fno-math-errno', # and sqrt()
        '-Wno-psabi', # no vector is passed between files
        '-DTIER=' + name,
        f'-DTIER_HEADER="simd/@name@.h"',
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

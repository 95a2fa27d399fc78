/* Only for tests: portable vectors of 64 bytes, which prove that the width is a parameter. It
   claims fast shuffles so that it runs the same code as AVX2, on any processor. */
#pragma once

#define VECTOR_BYTES 64
#define HAS_SHUFFLE 1

#include "simd/portable.h"

#define extend16 portable_extend16
#define load_blocks portable_load_blocks
#define load_widened portable_load_widened
#define shuffle16 portable_shuffle16
#define shuffle_blocks portable_shuffle_blocks
#define swap_order portable_swap_order
#define interleave portable_interleave
#define max_integers portable_max_integers
#define min_integers portable_min_integers
#define max_reals portable_max_reals
#define min_reals portable_min_reals
#define stream_bytes portable_stream_bytes
#define stream_fence portable_stream_fence
#define load_integer_quad portable_load_integer_quad
#define word_signs portable_word_signs
#define floor_quad portable_floor_quad
#define narrow portable_narrow
#define widen_halves portable_widen_halves
#define round_to_halves portable_round_to_halves

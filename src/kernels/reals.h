/* Support for templates over the real types. Each is included once for each type, with REAL defined
   as float, double or extended, and undefines it again. */
#pragma once

#include "simd/simd.h"

typedef long double extended;

#define NAMED(name) JOIN(name, REAL)
#define REAL_BYTES ((ptrdiff_t)sizeof(REAL))

#define HAS_VECTORS NAMED(HAS_VECTORS_OF)
#define HAS_VECTORS_OF_float 1
#define HAS_VECTORS_OF_double 1
#define HAS_VECTORS_OF_extended 0

/* NOLINTBEGIN(clang-analyzer-core.uninitialized.UndefReturn): it supposes tiles of no lanes */
DEFINE_ACCESS(float, load_float, store_float)
DEFINE_ACCESS(double, load_double, store_double)
DEFINE_ACCESS(extended, load_extended, store_extended)
/* NOLINTEND(clang-analyzer-core.uninitialized.UndefReturn) */

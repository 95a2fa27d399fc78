/* Instantiates the file named by TEMPLATE for each Number. See number.h. */

#define NUMBER NUMBER_BOOL
#define SUFFIX b8
#define ELEMENT uint8_t
#define REAL uint8_t
#define KIND KIND_BOOL
#define BITS 8
#include "one_number.inc"

#define NUMBER NUMBER_INT8
#define SUFFIX i8
#define ELEMENT int8_t
#define REAL int8_t
#define KIND KIND_SIGNED
#define BITS 8
#include "one_number.inc"

#define NUMBER NUMBER_UINT8
#define SUFFIX u8
#define ELEMENT uint8_t
#define REAL uint8_t
#define KIND KIND_UNSIGNED
#define BITS 8
#include "one_number.inc"

#define NUMBER NUMBER_INT16
#define SUFFIX i16
#define ELEMENT int16_t
#define REAL int16_t
#define KIND KIND_SIGNED
#define BITS 16
#include "one_number.inc"

#define NUMBER NUMBER_UINT16
#define SUFFIX u16
#define ELEMENT uint16_t
#define REAL uint16_t
#define KIND KIND_UNSIGNED
#define BITS 16
#include "one_number.inc"

#define NUMBER NUMBER_INT32
#define SUFFIX i32
#define ELEMENT int32_t
#define REAL int32_t
#define KIND KIND_SIGNED
#define BITS 32
#include "one_number.inc"

#define NUMBER NUMBER_UINT32
#define SUFFIX u32
#define ELEMENT uint32_t
#define REAL uint32_t
#define KIND KIND_UNSIGNED
#define BITS 32
#include "one_number.inc"

#define NUMBER NUMBER_INT64
#define SUFFIX i64
#define ELEMENT int64_t
#define REAL int64_t
#define KIND KIND_SIGNED
#define BITS 64
#include "one_number.inc"

#define NUMBER NUMBER_UINT64
#define SUFFIX u64
#define ELEMENT uint64_t
#define REAL uint64_t
#define KIND KIND_UNSIGNED
#define BITS 64
#include "one_number.inc"

#define NUMBER NUMBER_FLOAT16
#define SUFFIX f16
#define ELEMENT Half
#define REAL float
#define KIND KIND_HALF
#define BITS 16
#include "one_number.inc"

#define NUMBER NUMBER_FLOAT32
#define SUFFIX f32
#define ELEMENT float
#define REAL float
#define KIND KIND_FLOAT
#define BITS 32
#include "one_number.inc"

#define NUMBER NUMBER_FLOAT64
#define SUFFIX f64
#define ELEMENT double
#define REAL double
#define KIND KIND_FLOAT
#define BITS 64
#include "one_number.inc"

#define NUMBER NUMBER_LONGDOUBLE
#define SUFFIX fl
#define ELEMENT long double
#define REAL long double
#define KIND KIND_FLOAT
#define BITS 0
#include "one_number.inc"

#define NUMBER NUMBER_COMPLEX64
#define SUFFIX c64
#define ELEMENT Complex64
#define REAL float
#define KIND KIND_COMPLEX
#define BITS 32
#include "one_number.inc"

#define NUMBER NUMBER_COMPLEX128
#define SUFFIX c128
#define ELEMENT Complex128
#define REAL double
#define KIND KIND_COMPLEX
#define BITS 64
#include "one_number.inc"

#define NUMBER NUMBER_CLONGDOUBLE
#define SUFFIX cl
#define ELEMENT ComplexLong
#define REAL long double
#define KIND KIND_COMPLEX
#define BITS 0
#include "one_number.inc"

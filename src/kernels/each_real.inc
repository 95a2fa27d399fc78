/* Instantiates the file named by TEMPLATE for float, double and long double. */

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

/* The type that a kernel computes in. Laws, loops and layouts use no other name for it. The build
 * compiles each kernel once more with REAL_IS_DOUBLE. */
#ifndef CAROM_KERNELS_REAL_H
#define CAROM_KERNELS_REAL_H

#ifdef REAL_IS_DOUBLE
#define BY_PRECISION(for_single, for_double) for_double
#else
#define BY_PRECISION(for_single, for_double) for_single
#endif

#include <float.h>

typedef BY_PRECISION(float, double) real;

#define REAL_MIN BY_PRECISION(FLT_MIN, DBL_MIN)
#define REAL_MAX BY_PRECISION(FLT_MAX, DBL_MAX)
#define REAL_EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)

#endif

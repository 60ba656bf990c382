/* The type that a model computes in. Laws, loops and layouts use no other name for it. */
#ifndef CAROM_KERNELS_REAL_H
#define CAROM_KERNELS_REAL_H

#include <float.h>

typedef float real;

#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX

#endif

/* Plain C over a block's lanes, left to the compiler's vectoriser. */
#ifdef __clang__
/* A manifold's bounce holds a loop of its own, which it cannot take. That pass is rare. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define VECTORISE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#else
#define VECTORISE _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
#define EACH_PART_AT_ONCE(part) VECTORISE for (size_t part = 0; part < KERNEL_PARTS; part++)

#include "isa/scalar.h"

#define KERNEL autovec
#define KERNEL_SUMMARY "plain C, vectorised by the compiler"
#define KERNEL_PARTS 8
#include "kernel.h"

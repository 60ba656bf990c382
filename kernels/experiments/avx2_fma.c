/* avx2, compiled so that multiplies and adds fuse. It shows what the same bits cost. */
#include "isa/avx2.h"

#define KERNEL avx2_fma
#define KERNEL_SUMMARY "avx2 with fused multiply-adds"
#define KERNEL_INEXACT true
#include "kernel.h"

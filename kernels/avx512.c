/* Sixteen contacts at a time. */
#include "isa/avx512.h"

#define KERNEL avx512
#define KERNEL_SUMMARY "16 lanes"
#define KERNEL_AUTOMATIC true
#include "kernel.h"

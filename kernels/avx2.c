/* Eight contacts at a time. */
#include "isa/avx2.h"

#define KERNEL avx2
#define KERNEL_SUMMARY "8 lanes"
#define KERNEL_AUTOMATIC true
#include "kernel.h"

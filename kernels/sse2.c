/* Four contacts at a time. */
#include "isa/sse2.h"

#define KERNEL sse2
#define KERNEL_SUMMARY "4 lanes, on any x86-64"
#define KERNEL_AUTOMATIC true
#include "kernel.h"

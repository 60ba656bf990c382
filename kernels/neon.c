/* Four contacts at a time. */
#include "isa/neon.h"

#define KERNEL neon
#define KERNEL_SUMMARY "4 lanes, on any aarch64"
#define KERNEL_AUTOMATIC true
#include "kernel.h"

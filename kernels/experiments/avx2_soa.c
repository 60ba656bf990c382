/* avx2, with the contacts as one flat array for each field. */
#include "isa/avx2.h"

#define KERNEL avx2_soa
#define KERNEL_SUMMARY "avx2 over a flat structure of arrays"
#define KERNEL_LAYOUT "soa.h"
#include "kernel.h"

/* avx2, with the contacts as an array of structs. */
#include "isa/avx2.h"

#define KERNEL avx2_aos
#define KERNEL_SUMMARY "avx2 over an array of structs"
#define KERNEL_LAYOUT "aos.h"
#include "kernel.h"

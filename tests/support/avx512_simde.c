/* The AVX-512 kernel's own source, on any processor. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

#include "kernels/isa/avx512.h"

#define KERNEL avx512_simde
#define KERNEL_SUMMARY "avx512, through SIMDe"
#include "kernels/kernel.h"

/* The AVX-512 kernel's own source, on any processor. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

#include "kernels/isa/avx512.h"

#define KERNEL avx512_simde
#define KERNEL_SUMMARY "avx512, through SIMDe"
#include "kernels/kernel.h"

#ifndef KIND
#include "kernels/interface.h"
#include "simde_loops.h"

#define DECLARE(symbol, precision, model, kind) extern const struct kind_loops symbol;
#define ENTRY(symbol, precision, model, kind) .of[precision][model][kind] = &(symbol),

EACH_SIMDE_LOOPS(DECLARE)

const struct kernel_loops loops_of_avx512_simde = {EACH_SIMDE_LOOPS(ENTRY)};
#endif

/* Plain C over a block's lanes, left to the compiler's vectoriser. */
#include "isa/scalar.h"

#define KERNEL autovec
#define KERNEL_SUMMARY "plain C, vectorised by the compiler"
#define KERNEL_PARTS 8
#define EACH_PART_AT_ONCE(part)                                                                    \
    _Pragma("GCC ivdep") for (size_t part = 0; part < KERNEL_PARTS; part++)
#include "kernel.h"

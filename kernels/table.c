/* The kernels, and the loops that each has. The entries come from the lists in meson.build, so this
 * is the only object that changes with a build's choice of them. */
#include "interface.h"

#include "kernel_list.h"

#define DECLARE_LOOPS(symbol, precision, model, kind) extern const struct kind_loops symbol;
#define LOOPS_ENTRY(symbol, precision, model, kind) .of[precision][model][kind] = &(symbol),
#define DEFINE_KERNEL(name)                                                                        \
    extern const struct kernel kernel_##name;                                                      \
    EACH_LOOPS_OF_##name(DECLARE_LOOPS)                                                            \
        const struct kernel_loops loops_of_##name = {EACH_LOOPS_OF_##name(LOOPS_ENTRY)};
#define ENTRY(name) &kernel_##name,
#define FOREIGN(name, architecture) {#name, #architecture},

EACH_NATIVE_KERNEL(DEFINE_KERNEL)

const struct kernel *const kernel_table[] = {EACH_NATIVE_KERNEL(ENTRY) NULL};
const struct foreign_kernel foreign_kernels[] = {EACH_FOREIGN_KERNEL(FOREIGN){NULL, NULL}};

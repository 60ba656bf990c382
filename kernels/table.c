/* The table of kernels. Its entries come from the list in meson.build. */
#include "interface.h"

#include "kernel_list.h"

#define DECLARE(name) extern const struct kernel kernel_##name;
#define ENTRY(name) &kernel_##name,
#define FOREIGN(name, architecture) {#name, #architecture},

EACH_NATIVE_KERNEL(DECLARE)

const struct kernel *const kernel_table[] = {EACH_NATIVE_KERNEL(ENTRY) NULL};
const struct foreign_kernel foreign_kernels[] = {EACH_FOREIGN_KERNEL(FOREIGN){NULL, NULL}};

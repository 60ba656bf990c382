/* One contact at a time. Every exact kernel must give these bits. */
#include "isa/scalar.h"

#define KERNEL scalar
#define KERNEL_SUMMARY "one contact at a time"
#define KERNEL_AUTOMATIC true
#include "kernel.h"

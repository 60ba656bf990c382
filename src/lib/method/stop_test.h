#ifndef CAROM_LIB_METHOD_STOP_TEST_H
#define CAROM_LIB_METHOD_STOP_TEST_H

#include <stdbool.h>
#include <stddef.h>

/* Is told how far a solve is, with the latest residual or NaN. True if it should stop there. */
typedef bool stop_test(void *context, size_t sweeps, size_t cap, double residual);

#endif

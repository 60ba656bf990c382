#include "cpu.h"

#include <time.h>

struct cpu_features cpu_features(void)
{
#if defined(__x86_64__)
    /* Both compilers' runtimes check XCR0 as well as CPUID. */
    __builtin_cpu_init();
    return (struct cpu_features){.avx2 = __builtin_cpu_supports("avx2") != 0,
                                 .fma = __builtin_cpu_supports("fma") != 0,
                                 .avx512 = __builtin_cpu_supports("avx512f") != 0};
#else
    return (struct cpu_features){0};
#endif
}

uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* What the processor can run, and the clock. */
#ifndef CAROM_LIB_MACHINE_CPU_H
#define CAROM_LIB_MACHINE_CPU_H

#include <stdbool.h>
#include <stdint.h>

/* A feature counts only if the operating system saves its registers too. */
struct cpu_features {
    bool avx2, fma, avx512;
};

/* From CPUID's family and model. A sweep gains little from wider vectors, since it moves bodies one
 * by one. Skylake's servers lower their clock for AVX-512, and Zen 4 runs it as two halves. */
static inline bool is_slow_at_avx512(unsigned family, unsigned model)
{
    return (family == 6 && model == 85) || family == 25;
}

bool cpu_is_slow_at_avx512(void);
struct cpu_features cpu_features(void);

/* Tells one model of processor from another. A virtual machine may give several models one brand,
 * so the numbers are part of it. */
enum { CPU_NAME_BYTES = 128 };
void cpu_name(char name[CPU_NAME_BYTES]);

uint64_t clock_ns(void);

/* Tells the processor that this is a spin loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif

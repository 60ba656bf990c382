#include "cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#if defined(__x86_64__)

struct signature {
    unsigned family, model;
};

static struct signature read_signature(void)
{
    unsigned word = 0, unused;
    __get_cpuid(1, &word, &unused, &unused, &unused);
    return (struct signature){(word >> 8 & 0xf) + (word >> 20 & 0xff),
                              (word >> 4 & 0xf) | (word >> 12 & 0xf0)};
}

#endif

bool cpu_is_slow_at_avx512(void)
{
#if defined(__x86_64__)
    const struct signature signature = read_signature();
    return is_slow_at_avx512(signature.family, signature.model);
#else
    return false;
#endif
}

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

#if defined(__x86_64__)

void cpu_name(char name[CPU_NAME_BYTES])
{
    unsigned words[13] = {0};
    for (size_t k = 0; k < 3; k++)
        __get_cpuid(0x80000002 + (unsigned)k, &words[4 * k], &words[4 * k + 1], &words[4 * k + 2],
                    &words[4 * k + 3]);
    const struct signature signature = read_signature();
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(brand);
    while (length > 0 && brand[length - 1] == ' ')
        length--;
    snprintf(name, CPU_NAME_BYTES, "%.*s, family %u model %u", length, brand, signature.family,
             signature.model);
}

#else

/* Arm's processors have no brand, only a maker's number and a part's. */
void cpu_name(char name[CPU_NAME_BYTES])
{
    char line[256];
    unsigned long maker = 0, part = 0;
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && part == 0 && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        if (colon && strncmp(line, "CPU implementer", 15) == 0)
            maker = strtoul(colon + 1, NULL, 16);
        if (colon && strncmp(line, "CPU part", 8) == 0)
            part = strtoul(colon + 1, NULL, 16);
    }
    if (file)
        fclose(file);
    if (part != 0)
        snprintf(name, CPU_NAME_BYTES, "Arm implementer 0x%lx part 0x%lx", maker, part);
    else
        snprintf(name, CPU_NAME_BYTES, "unknown");
}

#endif

uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

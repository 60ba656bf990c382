#include "variant.h"

#include "lib/machine/cpu.h"
#include "lib/schedule/schedule.h"
#include "lib/schedule_list.h"

#include <stdio.h>
#include <string.h>

#define DECLARE(name) extern const struct schedule schedule_##name;
#define ENTRY(name) &schedule_##name,

EACH_SCHEDULE(DECLARE)

const struct schedule *const schedule_table[] = {EACH_SCHEDULE(ENTRY) NULL};

const struct kernel *kernel_named(const char *name)
{
    const struct kernel *const *kernel = kernel_table;
    while (*kernel && strcmp(name, (*kernel)->name) != 0)
        kernel++;
    return *kernel;
}

const struct schedule *schedule_named(const char *name)
{
    const struct schedule *const *schedule = schedule_table;
    while (*schedule && strcmp(name, (*schedule)->name) != 0)
        schedule++;
    return *schedule;
}

const char *schedule_name(const struct schedule *schedule)
{
    return schedule ? schedule->name : "stream";
}

bool schedule_takes_tile(const struct schedule *schedule)
{
    return schedule && schedule->takes_tile;
}

const char *carom_kernel_name(size_t index)
{
    for (size_t k = 0; kernel_table[k]; k++)
        if (k == index)
            return kernel_table[k]->name;
    return NULL;
}

const char *carom_schedule_name(size_t index)
{
    for (size_t k = 0; schedule_table[k]; k++)
        if (k == index)
            return schedule_table[k]->name;
    return NULL;
}

const char *placement_name(size_t placement)
{
    static const char *const names[] = {[CAROM_PLACEMENT_NONE] = "none",
                                        [CAROM_PLACEMENT_COMPACT] = "compact",
                                        [CAROM_PLACEMENT_SPREAD] = "spread"};
    return placement < sizeof names / sizeof *names ? names[placement] : NULL;
}

bool placement_named(const char *name, carom_placement *placement)
{
    for (size_t k = 0; placement_name(k); k++) {
        if (strcmp(name, placement_name(k)) == 0) {
            *placement = (carom_placement)k;
            return true;
        }
    }
    return false;
}

unsigned cpu_has(void)
{
    struct cpu_features cpu = cpu_features();
    return (cpu.avx2 ? NEEDS_AVX2 : 0u) | (cpu.fma ? NEEDS_FMA : 0u) |
           (cpu.avx512 ? NEEDS_AVX512 : 0u);
}

unsigned cpu_runs_well(void)
{
    return cpu_has() & ~(cpu_is_slow_at_avx512() ? (unsigned)NEEDS_AVX512 : 0u);
}

const char *kernel_obstacle(const struct kernel *kernel)
{
    unsigned lacking = kernel->needs & ~cpu_has();
    if (lacking & NEEDS_AVX512)
        return "AVX-512F";
    if (lacking & NEEDS_AVX2)
        return "AVX2";
    return lacking & NEEDS_FMA ? "FMA" : NULL;
}

void variant_name(struct variant variant, char *buffer, size_t size)
{
    const bool placed = variant.placement != CAROM_PLACEMENT_NONE;
    char tile[24] = "";
    if (variant.tile != 0)
        snprintf(tile, sizeof tile, "/tile:%d", variant.tile);
    snprintf(buffer, size, "%s/%s/threads:%d%s%s%s", variant.kernel->name,
             schedule_name(variant.schedule), variant.threads, placed ? "/placement:" : "",
             placed ? placement_name(variant.placement) : "", tile);
}

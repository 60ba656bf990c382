/* Which variants a command covers, and what they are called. */
#ifndef CAROM_SUITE_SOLVE_SELECTION_H
#define CAROM_SUITE_SOLVE_SELECTION_H

#include "lib/internal.h"
#include "suite/set/set.h"

enum { MOST_CHOICES = 32 };

/* Every combination of these is a variant. */
struct selection {
    const struct kernel *kernels[MOST_CHOICES];
    const struct schedule *schedules[MOST_CHOICES];
    int threads[MOST_CHOICES], tiles[MOST_CHOICES];
    carom_placement placements[MOST_CHOICES];
    size_t kernel_count, schedule_count, thread_count, placement_count, tile_count;
};

/* Why a kernel is left out unless it is named, or null. */
const char *reason_to_skip(const struct kernel *kernel, char *buffer, size_t size);

/* Why a kernel cannot take this set, even when it is named, or null. */
const char *reason_to_leave_out(const struct kernel *kernel, const struct set *set,
                                struct settings settings);

/* Fills the empty lists, threads aside: every exact kernel that runs here, every schedule, and
 * the default placement and tile. */
void selection_complete(struct selection *selection);

/* Ignores a count that is there already, or for which there is no room. */
void selection_add_threads(struct selection *selection, int threads);

/* 1, then doubling, and the most. */
void selection_add_doubling_threads(struct selection *selection, int most);

size_t selection_size(const struct selection *selection, const struct set *set);
struct variant selection_at(const struct selection *selection, const struct set *set, size_t index);

/* The last of each list, or the default where that is empty. */
struct variant selection_latest(const struct selection *selection);

/* Whether a solve ran otherwise than the variant asked, and if so, how and why. */
bool variant_shortfall(struct variant variant, const carom_outcome *ran, char *buffer, size_t size);

/* Appends the flags that select a variant. */
void variant_flags(struct variant variant, char *buffer, size_t size);

#endif

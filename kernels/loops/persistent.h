/* The loops for contacts that stay in their slots from step to step. */
#ifndef CAROM_KERNELS_LOOPS_PERSISTENT_H
#define CAROM_KERNELS_LOOPS_PERSISTENT_H

#include "../passes/passes.h"

#if DIMENSIONS == 3
#include "../model/record_3d.h"
#else
#include "../model/record_2d.h"
#endif

/* Records lie in the order of their handles, which no prefetcher follows. */
INLINE void prefetch_records(const struct network *net, size_t block)
{
    const size_t bytes = record_arm(DIMENSIONS, POINTS, END_A) * sizeof(real);
    for (size_t lane = 0; lane < LANES; lane++)
        prefetch_bytes(AT_OFFSET(net->records, net->record_of[block + LOOK_AHEAD + lane]), bytes);
}

static bool prepare_again(const struct network *shared, size_t begin, size_t end)
{
    const struct network net = *shared;
    mask good = mask_true();
    for (size_t block = begin; block < end; block += LANES) {
        prefetch_records(&net, block);
        for (size_t part = 0; part < KERNEL_PARTS; part++) {
            const struct given_ends ends = gather_given_ends(part_of(&net, block, part));
            struct quad head[MOST_HEAD_QUADS];
            gather_head(part_of(&net, block, part), head);
            UNROLL_FEW_POINTS
            for (struct slots at = part_of(&net, block, part); at.point < POINTS; at.point++) {
                struct quad filed[MOST_FILED_QUADS];
                file_record(at, head, filed);
                good = mask_and(good, prepare_contacts(at, filed, &ends));
            }
        }
    }
    return mask_all(good);
}

INLINE size_t history_field(size_t k)
{
    return k == HISTORY_GAP              ? FIELD_GAP
           : k < HISTORY_WARM + IMPULSES ? impulse_field(k - HISTORY_WARM)
                                         : total_field(k - HISTORY_WARM - IMPULSES);
}

static void take_history(const struct network *shared, size_t slot, bool undoes, real *history)
{
    const struct network net = *shared;
    const size_t reals = history_reals(DIMENSIONS);
    for (struct slots at = lone_slot(&net, slot); at.point < POINTS; at.point++) {
        real *own = history + at.point * reals;
        EACH_INDEX (k, reals)
            own[k] = undoes ? 0 : *field_address(at, history_field(k)) + (real)0;
        if (undoes)
            own[HISTORY_GAP] = *field_address(at, FIELD_SEPARATION);
    }
}

static void put_history(const struct network *shared, size_t slot, const real *history)
{
    const struct network net = *shared;
    const size_t reals = history_reals(DIMENSIONS);
    for (struct slots at = lone_slot(&net, slot); at.point < POINTS; at.point++)
        EACH_INDEX (k, reals)
            *field_address(at, history_field(k)) = history[at.point * reals + k];
}

#endif

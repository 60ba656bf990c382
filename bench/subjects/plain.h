/* The baseline: the loop that a good engineer would write first. Arrays of structs, input order,
 * no plan, single precision, and no test of its input. */
#ifndef CAROM_BENCH_SUBJECTS_PLAIN_H
#define CAROM_BENCH_SUBJECTS_PLAIN_H

#include "suite/set/set.h"

struct plain;

/* plain.c is compiled once for each space. */
struct plain_loop {
    /* Copies the set, which it also borrows, and rounds any doubles. Null if out of memory. */
    struct plain *(*create)(const struct set *set, float bounce_below);
    void (*destroy)(struct plain *plain);

    /* Back to the set's own velocities and warm start. */
    void (*restore)(struct plain *plain);

    /* A network's stages. For pairs the sweep does everything, once. */
    void (*load)(struct plain *plain);
    void (*sweep)(struct plain *plain, int sweeps);
    void (*store)(struct plain *plain);

    float (*residual)(const struct plain *plain);
    void (*answer)(const struct plain *plain, const struct solution *solution);
};

extern const struct plain_loop plain_loop_2d, plain_loop_3d;

static inline const struct plain_loop *plain_loop_for(const struct set *set)
{
    static const struct plain_loop *const loops[SPACE_COUNT] = {&plain_loop_2d, &plain_loop_3d};
    return loops[set->space];
}

#endif

/* The loops over a network that only a rigid law has. */
#ifndef CAROM_KERNELS_LOOPS_RIGID_H
#define CAROM_KERNELS_LOOPS_RIGID_H

#include "../model/model.h"

#include <math.h>
#include <string.h>

/* The bodies have been extrapolated by the same share, so this needs no applying. */
INLINE void extrapolate_impulses(struct slots first)
{
    EACH_POINT (at, first) {
        EACH_INDEX (field, MODEL_OUTPUTS) {
            const vec j = load_field(at, field), change = j - load_last(at, field);
            store_last(at, field, j);
            store_field(at, field, j + vec_splat((real)at.net->momentum) * change);
        }
    }
}

/* A piece at a time, so that the sweep finds the impulses in the first cache. */
INLINE void sweep_with_momentum(enum form form, bool serially, slot_loop *sweep,
                                const struct network *shared, size_t begin, size_t end)
{
    const size_t piece = 16 * MAX_LANES;
    const struct network net = *shared;
    for (size_t first = begin; first < end; first += piece) {
        const size_t last = end - first < piece ? end : first + piece;
        for (size_t slot = first; serially && slot < last; slot++)
            extrapolate_impulses(lone_slot(form, &net, slot));
        for (size_t block = first; !serially && block < last; block += LANES)
            EACH_PART_AT_ONCE (part)
                extrapolate_impulses(part_of(form, &net, block, part));
        sweep(shared, first, last);
    }
}

INLINE double largest_lane(vec x, double least)
{
    real lanes[VEC_WIDTH];
    vec_store(lanes, x);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        least = lanes[lane] > least ? lanes[lane] : least;
    return least;
}

/* Beside this constant, a double's last bit is worth 1, so adding it rounds to a whole number. */
INLINE uint64_t whole_number_bits(double x)
{
    const double shifted = x + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return bits;
}

INLINE void add_whole_numbers(uint64_t sums[VEC_WIDTH], vec terms)
{
    real lanes[VEC_WIDTH];
    vec_store(lanes, terms);
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < VEC_WIDTH; lane++) sums[lane] +=
        whole_number_bits(lanes[lane]) - whole_number_bits(0);
}

INLINE void measure_residuals(enum form form, const struct network *shared, size_t begin,
                              size_t end, struct residuals *residuals)
{
    const struct network net = *shared;
    const vec units = vec_splat((real)residuals->units_per_energy),
              most = vec_splat((real)residuals->most_units);
    const bool sums = residuals->most_units > 0;
    vec largest = vec_zero(), largest_term = vec_zero();
    uint64_t squares[VEC_WIDTH] = {0}, slopes[VEC_WIDTH] = {0};
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        EACH_POINT (at, part_of(form, &net, slot - slot % LANES, slot % LANES / VEC_WIDTH)) {
            const struct correction correction = contact_corrections(at);
            /* A NaN counts as infinite, or max would swallow it. */
            largest = vec_max(vec_min(residual_of(correction), vec_splat(INFINITY)), largest);
            if (!sums)
                continue;
            const vec square = dot(correction.velocity, correction.impulse);
            const vec slope =
                dot(correction.velocity, difference(load_impulse(at), load_last_impulse(at)));
            largest_term = vec_max(vec_max(square, vec_abs(slope)), largest_term);
            add_whole_numbers(squares, vec_clamp(square * units, -most, most));
            add_whole_numbers(slopes, vec_clamp(slope * units, -most, most));
        }
    }
    residuals->largest = largest_lane(largest, residuals->largest);
    residuals->largest_term = largest_lane(largest_term, residuals->largest_term);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++) {
        residuals->square += (int64_t)squares[lane];
        residuals->slope += (int64_t)slopes[lane];
    }
}

INLINE double fastest_approach(enum form form, const struct network *net, size_t begin, size_t end)
{
    vec largest = vec_zero();
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH)
        EACH_POINT (at, part_of(form, net, slot - slot % LANES, slot % LANES / VEC_WIDTH))
            largest = vec_max(contact_approaches(at), largest);
    return largest_lane(largest, 0);
}

INLINE void change_biases(enum form form, const struct network *net,
                          const struct contact_rows *rows, const uint32_t *slots, size_t count)
{
    for (size_t k = 0; k < count; k++)
        change_bias(lone_point(form, net, slots[k]), rows->in, k);
}

#endif

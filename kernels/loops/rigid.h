/* The loops over a network that only a rigid law has. */
#ifndef CAROM_KERNELS_LOOPS_RIGID_H
#define CAROM_KERNELS_LOOPS_RIGID_H

#include "../layout/slots.h"

#include <math.h>
#include <string.h>

INLINE void extrapolate_slots(struct slots first, real *earlier, vec weight)
{
    EACH_POINT (at, first) {
        EACH_INDEX (field, MODEL_OUTPUTS) {
            const vec j = load_field(at, field), change = j - load_copy(at, earlier, field);
            if (at.alone)
                earlier[copy_offset(at, field)] = vec_first(j);
            else
                vec_store(earlier + copy_offset(at, field), j);
            store_field(at, field, j + weight * change);
        }
    }
}

static void extrapolate_impulses(const struct network *shared, size_t begin, size_t end,
                                 real *earlier, double share)
{
    const struct network net = *shared;
    const vec weight = vec_splat((real)share);
    size_t slot = begin;
    for (; begin % LANES == 0 && slot + LANES <= end; slot += LANES)
        EACH_PART_AT_ONCE (part)
            extrapolate_slots(part_of(&net, slot, part), earlier, weight);
    for (; slot < end; slot++)
        extrapolate_slots(lone_slot(&net, slot), earlier, weight);
}

static void copy_impulses(const struct network *shared, size_t begin, size_t end, real *copy,
                          bool back)
{
    const struct network net = *shared;
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        EACH_POINT (at, part_of(&net, slot - slot % LANES, slot % LANES / VEC_WIDTH)) {
            EACH_INDEX (field, MODEL_OUTPUTS) {
                if (back)
                    store_field(at, field, load_copy(at, copy, field));
                else
                    vec_store(copy + copy_offset(at, field), load_field(at, field));
            }
        }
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

static void measure_residuals(const struct network *shared, size_t begin, size_t end,
                              struct residuals *residuals)
{
    const struct network net = *shared;
    const vec units = vec_splat((real)residuals->units_per_energy),
              most = vec_splat((real)residuals->most_units);
    const real *earlier = residuals->earlier_impulses;
    vec largest = vec_zero(), largest_term = vec_zero();
    uint64_t squares[VEC_WIDTH] = {0}, slopes[VEC_WIDTH] = {0};
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        EACH_POINT (at, part_of(&net, slot - slot % LANES, slot % LANES / VEC_WIDTH)) {
            const struct correction correction = contact_corrections(at);
            /* A NaN counts as infinite, or max would swallow it. */
            largest = vec_max(vec_min(residual_of(correction), vec_splat(INFINITY)), largest);
            if (!earlier)
                continue;
            const vec square = dot(correction.velocity, correction.impulse);
            const vec slope = dot(correction.velocity,
                                  difference(load_impulse(at), load_copied_impulse(at, earlier)));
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

static double fastest_approach(const struct network *net, size_t begin, size_t end)
{
    vec largest = vec_zero();
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH)
        EACH_POINT (at, part_of(net, slot - slot % LANES, slot % LANES / VEC_WIDTH))
            largest = vec_max(contact_approaches(at), largest);
    return largest_lane(largest, 0);
}

static struct contact_progress progress_at(const struct network *net, size_t slot)
{
    return contact_progress(lone_point(net, slot));
}

#endif

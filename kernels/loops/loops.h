/* All the loops of one kernel for one kind of contact, in one model and precision. */
#ifndef CAROM_KERNELS_LOOPS_LOOPS_H
#define CAROM_KERNELS_LOOPS_LOOPS_H

#include "bodies.h"
#include "network.h"
#include "transfer.h"

#define HAS_PAIRS (!HAS_SUBSTEPS && POINTS == 1)

#if HAS_SUBSTEPS
#include "bounce.h"
#include "persistent.h"
#include "substep.h"
#else
#include "rigid.h"

static void change_bias_at(const struct network *net, size_t slot, const struct contact_rows *rows,
                           size_t row)
{
    change_bias(lone_point(net, slot), rows->in, row);
}
#endif
#if HAS_PAIRS
#include "pairs.h"
#endif

/* Only a sweep knows of compliance and of dynamic relaxation, so only its loops are compiled twice.
 * In one function, each would disturb the other's registers. */
#define DEFINE_CASE(name, run, update, is_usual)                                                   \
    __attribute__((noinline)) static void name(const struct network *net, size_t begin,            \
                                               size_t end)                                         \
    {                                                                                              \
        run(update, is_usual, net, begin, end);                                                    \
    }
#define DEFINE_LOOP(name, run, update)                                                             \
    DEFINE_CASE(name##_general, run, update, false)                                                \
    DEFINE_CASE(name##_usual, run, update, true)                                                   \
    static void name(const struct network *net, size_t begin, size_t end)                          \
    {                                                                                              \
        ((update) == UPDATE_SWEEP && !is_usual_sweep(net) ? name##_general                         \
                                                          : name##_usual)(net, begin, end);        \
    }
#define DEFINE_UPDATE(update)                                                                      \
    DEFINE_LOOP(blocks_##update, run_blocks, update)                                               \
    DEFINE_LOOP(serial_##update, run_serially, update)
#define IN_BLOCKS(update) [update] = blocks_##update,
#define SERIALLY(update) [update] = serial_##update,

EACH_UPDATE(DEFINE_UPDATE)

const struct kind_loops LOOPS = {
    .load_bodies = load_bodies,
    .all_in_range = all_in_range,
    .has_good_tensor = BY_DIMENSIONS(NULL, has_good_tensor),
    .store_bodies = store_bodies,
    .work_on_bodies = work_on_bodies,
    .storage_reals = storage_reals,
    .clear = clear_slots,
    .load = load_contacts,
    .prepare = prepare,
    .in_blocks = {EACH_UPDATE(IN_BLOCKS)},
    .serially = {EACH_UPDATE(SERIALLY)},
    .store = store_contacts,
#if HAS_SUBSTEPS
    .totals_are_finite = totals_are_finite,
    .find_impacts = find_impacts,
    .aim_bounce = aim_bounce,
    .sweep_bounce = sweep_bounce,
    .add_work = add_work,
    .move_totals = move_totals,
    .copy_contacts = copy_contacts,
    .aim_packed = aim_packed,
    .sweep_packed = sweep_packed,
    .prepare_again = prepare_again,
    .take_history = take_history,
    .put_history = put_history,
#else
    .change_bias = change_bias_at,
    .extrapolate = extrapolate_impulses,
    .copy_impulses = copy_impulses,
    .measure_residuals = measure_residuals,
    .fastest_approach = fastest_approach,
    .progress = progress_at,
#endif
#if HAS_PAIRS
    .terms = LANES == 1 ? first_terms : NULL,
    .solve_pairs = solve_pairs,
#endif
};

#endif

/* The defaults: a variant for this processor and a set of this size. The thresholds are where the
 * curves crossed in `carom bench`; docs/performance.md shows how near the best they stay. */
#include "solver.h"

enum {
    FEWEST_LANES = 8, /* pay for themselves on any set */
    CONTACTS_PER_LANE = 16,
    PAIRS_PER_LANE = 8,
    CONTACTS_PER_THREAD = 5000,
    PAIRS_PER_THREAD = 2000,
    SWEPT_BYTES = 64,
};

/* The widest kernel whose lanes the set can fill. */
static const struct kernel *widest_kernel(const carom_solver *solver, size_t most_lanes)
{
    const struct kernel *best = kernel_table[0];
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if ((*kernel)->automatic && !((*kernel)->needs & ~solver->cpu_has) &&
            (*kernel)->lanes <= most_lanes && (*kernel)->width > best->width)
            best = *kernel;
    return best;
}

static struct variant choose(const carom_solver *solver, size_t most_lanes, size_t most_threads)
{
    struct variant variant = solver->wanted;
    if (!variant.kernel)
        variant.kernel =
            widest_kernel(solver, most_lanes > FEWEST_LANES ? most_lanes : FEWEST_LANES);
    if (variant.threads == 0) {
        variant.threads = solver->default_threads;
        if (most_threads < (size_t)variant.threads)
            variant.threads = most_threads > 0 ? (int)most_threads : 1;
    }
    return variant;
}

struct variant choose_for_network(const carom_solver *solver, size_t contacts)
{
    return choose(solver, contacts / CONTACTS_PER_LANE, contacts / CONTACTS_PER_THREAD);
}

struct variant choose_for_pairs(const carom_solver *solver, size_t pairs)
{
    return choose(solver, pairs / PAIRS_PER_LANE, pairs / PAIRS_PER_THREAD);
}

/* One thread can reach any body quickly while they all fit in its cache. */
bool choose_to_renumber(const carom_solver *solver, const struct variant *variant)
{
    return variant->threads > 1 || variant->schedule == &schedule_tiled ||
           solver->plan.bodies * QUAD * sizeof(float) > topology_own_cache(&solver->topology);
}

static bool gains_from_tiles(const carom_solver *solver, const struct variant *variant)
{
    return variant->threads > 1 ||
           solver->plan.contacts * SWEPT_BYTES > topology_own_cache(&solver->topology);
}

const struct schedule *choose_schedule(const carom_solver *solver, const struct variant *variant)
{
    const struct schedule *schedule = variant->schedule;
    if (!schedule)
        schedule = gains_from_tiles(solver, variant) ? &schedule_tiled : &schedule_colour;
    bool suits = !schedule->suits || schedule->suits(&solver->plan, (size_t)variant->threads);
    return suits ? schedule : &schedule_colour;
}

/* A variant for this processor and a set of this size: the caller's word, then the environment's,
 * then a profile's, then the defaults. Their thresholds are where the curves crossed in
 * `carom bench`; docs/performance.md shows how near the best they stay. */
#include "lib/api/solver.h"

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

/* A tile was tuned with its schedule and a placement with its threads, so they come together. A
 * variant that names its schedule and threads thus runs as named, whatever the profile says. */
static void follow_profile(const carom_solver *solver, struct choice *choice)
{
    const struct profile_choice *row =
        profile_find(&solver->profile, choice->pairs, choice->contacts);
    struct variant *variant = &choice->variant;
    if (!row || row->flaw)
        return;
    if (!variant->kernel) {
        variant->kernel = row->variant.kernel;
        choice->kernel = FROM_PROFILE;
    }
    if (!variant->schedule && !choice->pairs) {
        variant->schedule = row->variant.schedule;
        variant->tile = variant->tile ? variant->tile : row->variant.tile;
        choice->schedule = FROM_PROFILE;
    }
    if (variant->threads == 0) {
        const bool limited = row->variant.threads > solver->default_threads;
        variant->threads = limited ? solver->default_threads : row->variant.threads;
        if (!limited && variant->placement == CAROM_PLACEMENT_NONE)
            variant->placement = row->variant.placement;
        choice->threads = limited ? FROM_THREADS_LIMIT : FROM_PROFILE;
    }
}

static struct variant choose(carom_solver *solver, bool pairs, size_t contacts, size_t most_lanes,
                             size_t most_threads)
{
    struct choice *choice = &solver->latest_choice;
    struct variant *variant = &choice->variant;
    *choice = (struct choice){.variant = solver->wanted,
                              .pairs = pairs,
                              .contacts = contacts,
                              .kernel = solver->wanted.kernel ? FROM_CALLER : FROM_DEFAULT,
                              .schedule = solver->wanted.schedule ? FROM_CALLER : FROM_DEFAULT,
                              .threads = solver->wanted.threads ? FROM_CALLER : FROM_DEFAULT};
    if (!variant->kernel && solver->kernel_variable) {
        variant->kernel = solver->kernel_variable;
        choice->kernel = FROM_KERNEL_VARIABLE;
    }
    if (solver->profile.count > 0)
        follow_profile(solver, choice);
    if (!variant->kernel)
        variant->kernel =
            widest_kernel(solver, most_lanes > FEWEST_LANES ? most_lanes : FEWEST_LANES);
    if (variant->threads == 0) {
        variant->threads = solver->default_threads;
        if (most_threads < (size_t)variant->threads)
            variant->threads = most_threads > 0 ? (int)most_threads : 1;
    }
    if (pairs) {
        variant->schedule = NULL;
        variant->tile = 0;
    }
    return *variant;
}

struct variant choose_for_network(carom_solver *solver, size_t contacts)
{
    return choose(solver, false, contacts, contacts / CONTACTS_PER_LANE,
                  contacts / CONTACTS_PER_THREAD);
}

struct variant choose_for_pairs(carom_solver *solver, size_t pairs)
{
    return choose(solver, true, pairs, pairs / PAIRS_PER_LANE, pairs / PAIRS_PER_THREAD);
}

/* One thread can reach any body quickly while they all fit in its cache. */
bool choose_to_renumber(const carom_solver *solver, const struct variant *variant)
{
    return variant->threads > 1 || (variant->schedule && variant->schedule->takes_tile) ||
           solver->plan.bodies * QUAD * sizeof(float) > topology_own_cache(&solver->topology);
}

static bool gains_from_tiles(const carom_solver *solver, const struct variant *variant)
{
    return variant->threads > 1 ||
           solver->plan.contacts * SWEPT_BYTES > topology_own_cache(&solver->topology);
}

const struct schedule *choose_schedule(carom_solver *solver, const struct variant *variant)
{
    const struct schedule *schedule = variant->schedule;
    if (!schedule)
        schedule = gains_from_tiles(solver, variant) ? &schedule_tiled : &schedule_colour;
    bool suits = !schedule->suits || schedule->suits(&solver->plan, (size_t)variant->threads);
    solver->latest_choice.unsuited = suits ? NULL : schedule;
    return solver->latest_choice.variant.schedule = suits ? schedule : &schedule_colour;
}

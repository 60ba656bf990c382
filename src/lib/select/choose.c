/* A variant for this processor and a set of this size: the caller's word, then the environment's,
 * then a profile's, then the defaults. Their thresholds are where the curves crossed in
 * `carom bench`. */
#include "selector.h"

#include "kernels/interface.h"

#include <math.h>

enum {
    FEWEST_LANES = 8, /* pay for themselves on any set */
    CONTACTS_PER_LANE = 16,
    PAIRS_PER_LANE = 8,
    MANY_SWEEPS = 32,
    /* Threads need a shuffled set renumbered, which one short solve of fewer does not repay. */
    FEWEST_SHUFFLED = 60000,
    FEWEST_SHUFFLED_IN_A_STEP = 10000,
};

/* Of contacts in 2D: how many repay a thread, and the reals that each takes of the cache. */
static const struct {
    size_t per_thread, reals;
} weights[WORKS] = {
    [WORK_NETWORK] = {5000, 16}, [WORK_PAIRS] = {2000, 0}, [WORK_STEP] = {2000, 32}};

/* The widest kernel that the processor runs well, and whose lanes the set can fill. */
static const struct kernel *widest_kernel(const struct selector *selector, size_t most_lanes)
{
    const struct kernel *best = kernel_table[0];
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if ((*kernel)->automatic && !((*kernel)->needs & ~selector->cpu_runs_well) &&
            (*kernel)->lanes <= most_lanes && (*kernel)->width > best->width)
            best = *kernel;
    return best;
}

static bool can_serve(const struct choice *choice, const struct kernel *kernel)
{
    return !kernel->experiment || kernel_serves(kernel, choice->request.demand);
}

const struct profile_choice *profile_row_for(const struct selector *selector)
{
    const struct request *request = &selector->latest_choice.request;
    if (is_local_model(request->demand.model->index))
        return NULL;
    return profile_find(&selector->profile, request->work, request->demand.model->space->dimensions,
                        request->contacts);
}

/* A tile was tuned with its schedule and a placement with its threads, so they come together. A
 * variant that names its schedule and threads thus runs as named, whatever the profile says. */
static void follow_profile(const struct selector *selector, struct choice *choice)
{
    const struct profile_choice *row = profile_row_for(selector);
    struct variant *variant = &choice->variant;
    if (!row || row->flaw)
        return;
    if (!variant->kernel && can_serve(choice, row->variant.kernel)) {
        variant->kernel = row->variant.kernel;
        choice->kernel = FROM_PROFILE;
    }
    if (!variant->schedule && choice->request.work != WORK_PAIRS) {
        variant->schedule = row->variant.schedule;
        variant->tile = variant->tile ? variant->tile : row->variant.tile;
        choice->schedule = FROM_PROFILE;
    }
    if (variant->threads == 0) {
        const bool limited = row->variant.threads > selector->default_threads;
        variant->threads = limited ? selector->default_threads : row->variant.threads;
        if (!limited && variant->placement == CAROM_PLACEMENT_NONE)
            variant->placement = row->variant.placement;
        choice->threads = limited ? FROM_THREADS_LIMIT : FROM_PROFILE;
    }
}

static struct variant choose(struct selector *selector, struct request request, size_t most_lanes,
                             size_t most_threads)
{
    const enum work work = request.work;
    struct choice *choice = &selector->latest_choice;
    struct variant *variant = &choice->variant;
    *choice = (struct choice){.variant = selector->wanted,
                              .request = request,
                              .kernel = selector->wanted.kernel ? FROM_CALLER : FROM_DEFAULT,
                              .schedule = selector->wanted.schedule ? FROM_CALLER : FROM_DEFAULT,
                              .threads = selector->wanted.threads ? FROM_CALLER : FROM_DEFAULT};
    if (!variant->kernel && selector->kernel_variable &&
        can_serve(choice, selector->kernel_variable)) {
        variant->kernel = selector->kernel_variable;
        choice->kernel = FROM_KERNEL_VARIABLE;
    }
    if (selector->profile.count > 0)
        follow_profile(selector, choice);
    if (!variant->kernel)
        variant->kernel =
            widest_kernel(selector, most_lanes > FEWEST_LANES ? most_lanes : FEWEST_LANES);
    if (variant->threads == 0) {
        variant->threads = selector->default_threads;
        if (most_threads < (size_t)variant->threads)
            variant->threads = most_threads > 0 ? (int)most_threads : 1;
        if (selector->pool_was_idle && work != WORK_PAIRS && variant->threads > 2)
            variant->threads = 2; /* enough to see whether it has woken */
    }
    choice->is_alone = variant->threads == 1 || selector->pool_was_idle ||
                       (choice->threads != FROM_CALLER && selector->backoff.limit == 1);
    if (work == WORK_PAIRS) {
        variant->schedule = NULL;
        variant->tile = 0;
    }
    return *variant;
}

/* It may make so many sweeps that the plan costs little beside them. */
static bool is_long(const struct request *request)
{
    return request->sweeps >= MANY_SWEEPS;
}

/* Of one real for a body or a contact in 2D, or its like in 3D. */
static size_t bytes_of_real(const struct request *request)
{
    return request->demand.model->space->quads * precision_bytes(request->demand.precision);
}

/* A 2D step spends its time on gathers and on memory, and was up to a quarter slower with 16 lanes.
 */
static size_t most_lanes_for(const struct request *request)
{
    return request->work == WORK_STEP && request->demand.model->space->dimensions == 2
               ? FEWEST_LANES
               : request->contacts / CONTACTS_PER_LANE;
}

static size_t contacts_per_thread(const struct request *request)
{
    return weights[request->work].per_thread / request->demand.model->space->quads;
}

struct variant choose_for_network(struct selector *selector, struct request request)
{
    const bool stays_alone =
        request.is_shuffled && !is_long(&request) &&
        request.contacts <
            (request.work == WORK_STEP ? FEWEST_SHUFFLED_IN_A_STEP : FEWEST_SHUFFLED);
    return choose(selector, request, most_lanes_for(&request),
                  stays_alone ? 1 : request.contacts / contacts_per_thread(&request));
}

/* A layout lasts for many steps, and only that of `colour` lets contacts come and go. A profile
 * that was tuned on one repeated step cannot know that. A body costs about half as much as a point.
 */
struct variant choose_for_persistent(struct selector *selector, struct request request,
                                     size_t bodies)
{
    struct choice *choice = &selector->latest_choice;
    request.sweeps = MANY_SWEEPS;
    choose(selector, request, most_lanes_for(&request),
           (request.contacts + bodies / 2) / contacts_per_thread(&request));
    choice->is_alone = choice->variant.threads == 1;
    if (choice->schedule != FROM_CALLER) {
        choice->schedule = FROM_DEFAULT;
        choice->variant.schedule = &schedule_colour;
        choice->variant.tile = 0;
    }
    return choice->variant;
}

/* Each colour is padded to the lanes, and each lane of padding has a row of zeros in W. Threads
 * share only the colours that are long. */
struct variant choose_for_local(struct selector *selector, struct request request, size_t colours,
                                size_t blocks)
{
    const size_t blocks_per_thread = 12000, slots_per_thread = 256;
    const size_t length = request.contacts / (colours > 0 ? colours : 1),
                 most_lanes = 3 * length * precision_bytes(request.demand.precision) / 8,
                 by_work = blocks / blocks_per_thread, by_length = length / slots_per_thread;
    struct choice *choice = &selector->latest_choice;
    struct variant *variant = &choice->variant;
    choose(selector, request, most_lanes, by_work < by_length ? by_work : by_length);
    if (choice->kernel == FROM_DEFAULT)
        variant->kernel = widest_kernel(selector, most_lanes);
    choice->unsuited = variant->schedule == &schedule_colour ? NULL : variant->schedule;
    variant->schedule = &schedule_colour;
    variant->tile = 0;
    return *variant;
}

struct variant choose_for_pairs(struct selector *selector, size_t pairs, struct demand demand)
{
    return choose(selector, (struct request){WORK_PAIRS, pairs, demand, false, 1},
                  pairs / PAIRS_PER_LANE, pairs / weights[WORK_PAIRS].per_thread);
}

/* Without company, the plan should be as cheap as one thread's. The parts stay, so that workers
 * that do come can help. */
static bool expects_company(const struct selector *selector)
{
    return !selector->latest_choice.is_alone;
}

/* Tiles and renumbering make each sweep faster and the plan slower. Most callers plan for each
 * solve, so only a long one repays them while the last cache can still feed it. */
static size_t cache_to_outgrow(const struct selector *selector)
{
    /* A virtual machine is shown a last cache that it shares with many others. */
    const size_t most = 16 << 20, last = topology_cache_share(&selector->topology, 1) * 3;
    if (is_long(&selector->latest_choice.request))
        return topology_own_cache(&selector->topology);
    return last < most ? last : most;
}

static bool outgrows_cache(const struct selector *selector, const struct plan *plan)
{
    const struct request *request = &selector->latest_choice.request;
    /* Each kind of a colour goes through all the bodies again. */
    const size_t rows = plan->row_kind ? 2 * plan->rows : plan->rows;
    return rows * weights[request->work].reals * bytes_of_real(request) >
           cache_to_outgrow(selector);
}

static const struct schedule *wanted_schedule(const struct selector *selector,
                                              const struct plan *plan)
{
    const struct schedule *named = selector->latest_choice.variant.schedule;
    return named                                                         ? named
           : expects_company(selector) || outgrows_cache(selector, plan) ? &schedule_tiled
                                                                         : &schedule_colour;
}

/* A square packing in rows has a bandwidth near the root of its size. A cube's is near the power
 * 2/3, and it too is quicker left as it is, if it has the fronts for the threads. */
static size_t widest_band(const struct choice *choice, size_t bodies)
{
    const double slack = 8, side = cbrt((double)bodies), square = slack * sqrt((double)bodies);
    const double cube =
        fmin(slack * side * side, (double)bodies / (FRONTS_IN_A_PART * choice->variant.threads));
    return (size_t)(choice->request.demand.model->space->dimensions == 3 ? fmax(square, cube)
                                                                         : square);
}

/* Layers from the boundary let tiles overlap passes, but they are wider than other fronts. */
static bool lies_in_many_layers(const struct choice *choice, const struct plan *plan)
{
    const size_t layers = (size_t)4 * FRONTS_IN_A_PART * (size_t)choice->variant.threads;
    return plan->exchanged && layers * plan->exchanged->row_count <= plan->bodies;
}

/* Any body can be reached quickly while they all fit in cache beside the contacts that stream by.
 */
struct locality choose_locality(const struct selector *selector, const struct plan *plan)
{
    const struct choice *choice = &selector->latest_choice;
    const struct schedule *named = choice->variant.schedule;
    const size_t bytes = plan->bodies * QUAD * bytes_of_real(&choice->request);
    const bool in_layers = lies_in_many_layers(choice, plan);
    if ((named && named->takes_tile) ||
        ((is_long(&choice->request) || choice->request.is_shuffled) && expects_company(selector)) ||
        bytes > cache_to_outgrow(selector) / (is_long(&choice->request) ? 1 : 8))
        return (struct locality){true, widest_band(choice, plan->bodies), in_layers,
                                 in_layers && is_long(&choice->request) &&
                                     outgrows_cache(selector, plan)};
    return (struct locality){wanted_schedule(selector, plan) != &schedule_colour, SIZE_MAX, false,
                             false};
}

const struct schedule *choose_schedule(struct selector *selector, const struct plan *plan)
{
    struct choice *choice = &selector->latest_choice;
    const struct schedule *schedule = wanted_schedule(selector, plan);
    bool suits = !schedule->suits || schedule->suits(plan, (size_t)choice->variant.threads);
    choice->unsuited = suits ? NULL : schedule;
    return choice->variant.schedule = suits ? schedule : &schedule_colour;
}

/* A serial overflow uses one lane, and a wide vector's operations can take longer than a narrow
 * one's. The plan's padding suits any narrower kernel. */
const struct kernel *choose_final_kernel(struct selector *selector, const struct plan *plan)
{
    const size_t narrow = 4;
    struct choice *choice = &selector->latest_choice;
    size_t serial = 0;
    for (size_t k = 0; k < plan->overflow_batches; k++)
        serial += plan->overflow[k].is_serial
                      ? plan->overflow[k].batch.padding - plan->overflow[k].batch.begin
                      : 0;
    if (choice->kernel == FROM_DEFAULT && 2 * serial > plan->contacts && plan->lanes > narrow)
        choice->variant.kernel = widest_kernel(selector, narrow);
    return choice->variant.kernel;
}

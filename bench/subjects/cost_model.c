#include "cost_model.h"

/* Counted from kernels/law/rigid_2d.h, for round and general contacts: adds, multiplies, divides,
 * minima, maxima, comparisons and selections. Shuffles and tests of range are not the law's, and
 * are left out. */
static const double update_operations[] = {43, 61}, prepare_operations[] = {20, 60};

/* Two indices, the constants and two impulses. */
static const double swept_bytes[] = {60, 76};

static double bodies_per_contact(const struct set *set)
{
    return set->contacts ? (double)set->bodies / (double)set->contacts : 0;
}

static double input_bytes(const struct set *set)
{
    double bytes = set->pair_step ? 0 : 2 * sizeof(uint32_t);
    for (size_t k = 0; k < RIGID_CONTACT_COLUMNS; k++)
        bytes += set->contact[k].singles ? sizeof(float) : 0;
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        bytes += set->body[k].singles ? sizeof(float) * bodies_per_contact(set) : 0;
    return bytes;
}

static double sweep_bytes(const struct set *set)
{
    return swept_bytes[set_is_general(set)] + QUAD * sizeof(float) * bodies_per_contact(set);
}

struct cost stage_cost(const struct set *set, enum timed_stage stage, int sweeps,
                       bool streams_each_sweep)
{
    const double update = update_operations[set_is_general(set)],
                 prepare = prepare_operations[set_is_general(set)];
    const double impulses = IMPULSES * sizeof(float),
                 velocities = VELOCITIES * sizeof(float) * bodies_per_contact(set);
    if (set->pair_step)
        return (struct cost){input_bytes(set) + impulses, prepare + update};

    const double swept = sweep_bytes(set) * (streams_each_sweep ? sweeps : 1);
    const struct cost plan = {5 * sizeof(uint32_t), 0}; /* two indices in; two and a slot out */
    const struct cost solve = {input_bytes(set) + swept + impulses, prepare + update * sweeps};
    switch (stage) {
    case TIMED_PLAN:
        return plan;
    case TIMED_LOAD:
        return (struct cost){input_bytes(set) + sweep_bytes(set), prepare};
    case TIMED_SWEEP:
        return (struct cost){swept, update * sweeps};
    case TIMED_STORE:
        return (struct cost){2 * (impulses + velocities), 0};
    case TIMED_TOTAL:
        return (struct cost){plan.bytes + solve.bytes, solve.operations};
    default:
        return solve;
    }
}

size_t set_footprint(const struct set *set)
{
    return (size_t)((double)set->contacts * stage_cost(set, TIMED_SWEEP, 1, true).bytes);
}

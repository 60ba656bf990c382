#include "cost_model.h"

/* Counted from kernels/law/rigid_2d.h, for round and general contacts: adds, multiplies, divides,
 * minima, maxima, comparisons and selections. Shuffles and tests of range are not the law's, and
 * are left out. */
static const double update_operations[] = {43, 61}, prepare_operations[] = {20, 60};

/* The constants and two impulses. */
static const double swept_reals[] = {13, 17};

static double real_bytes(const struct set *set)
{
    return (double)precision_bytes(set->precision);
}

static double bodies_per_contact(const struct set *set)
{
    return set->contacts ? (double)set->bodies / (double)set->contacts : 0;
}

static double input_bytes(const struct set *set)
{
    double bytes = set->pair_step ? 0 : 2 * sizeof(uint32_t);
    for (size_t k = 0; k < RIGID_CONTACT_COLUMNS; k++)
        bytes += (double)reals_bytes(set->contact[k], 1);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        bytes += (double)reals_bytes(set->body[k], 1) * bodies_per_contact(set);
    return bytes;
}

static double sweep_bytes(const struct set *set)
{
    return 2 * sizeof(uint32_t) +
           real_bytes(set) * (swept_reals[set_is_general(set)] + QUAD * bodies_per_contact(set));
}

struct cost stage_cost(const struct set *set, enum timed_stage stage, int sweeps,
                       bool streams_each_sweep)
{
    const double update = update_operations[set_is_general(set)],
                 prepare = prepare_operations[set_is_general(set)];
    const double impulses = IMPULSES * real_bytes(set),
                 velocities = VELOCITIES * real_bytes(set) * bodies_per_contact(set);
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

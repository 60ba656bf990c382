#include "cost_model.h"

/* Counted from kernels/law/: adds, multiplies, divides, roots, minima, maxima, comparisons and
 * selections. Shuffles and tests of range are not the law's, and are left out. */
struct law_cost {
    double update, prepare;
    double swept_reals; /* a contact's constants and impulses */
    double body_reals;
};

static struct law_cost law_cost(const struct set *set)
{
    static const struct law_cost round_2d = {43, 20, 13, 4}, general_2d = {61, 60, 17, 4},
                                 round_3d = {121, 87, 16, 8}, general_3d = {162, 386, 35, 8};
    return set_is_general(set) ? (set->is_3d ? general_3d : general_2d)
                               : (set->is_3d ? round_3d : round_2d);
}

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
    EACH_COLUMN (k, set_space(set)->contact_columns & ~STEP_COLUMNS)
        bytes += (double)reals_bytes(set->contact[k], 1);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        bytes += (double)reals_bytes(set->body[k], 1) * bodies_per_contact(set);
    return bytes;
}

static double sweep_bytes(const struct set *set)
{
    return 2 * sizeof(uint32_t) +
           real_bytes(set) *
               (law_cost(set).swept_reals + law_cost(set).body_reals * bodies_per_contact(set));
}

struct cost stage_cost(const struct set *set, enum timed_stage stage, int sweeps,
                       bool streams_each_sweep)
{
    const double update = law_cost(set).update, prepare = law_cost(set).prepare;
    const double impulses = (double)set_space(set)->impulses * real_bytes(set),
                 velocities =
                     (double)set_space(set)->velocities * real_bytes(set) * bodies_per_contact(set);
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

#include "cost_model.h"

/* Counted from kernels/law/: adds, multiplies, divides, roots, minima, maxima, comparisons and
 * selections. Shuffles and tests of range are not the law's, and are left out. */
struct law_cost {
    double update, prepare;
    double swept_reals; /* a contact's constants and impulses */
    double body_reals;
};

/* The mean over the contacts. */
static struct law_cost law_cost(const struct set *set)
{
    static const struct law_cost round[SPACE_COUNT] = {{43, 20, 13, 4}, {121, 87, 16, 8}},
                                 general[SPACE_COUNT] = {{61, 60, 17, 4}, {162, 386, 35, 8}};
    const struct law_cost least = round[set->space];
    struct law_cost cost = set_is_general(set) ? general[set->space] : least;
    double share = 0; /* of round ones among others */
    for (size_t row = 0; set_mixes_kinds(set) && !set_has_tensors(set) && row < set->contacts;
         row++)
        share += set_is_round(set, row) / (double)set->contacts;
    cost.update += share * (least.update - cost.update);
    cost.prepare += share * (least.prepare - cost.prepare);
    cost.swept_reals += share * (least.swept_reals - cost.swept_reals);
    return cost;
}

/* Of a contact's row, and its share of the bodies' rows. */
static double input_bytes(const struct set *set, double bodies)
{
    double bytes = 0;
    EACH_COLUMN (k, set_space(set)->contact_columns & ~STEP_COLUMNS)
        bytes += (double)reals_bytes(set->contact[k], 1);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        bytes += (double)reals_bytes(set->body[k], 1) * bodies;
    return bytes;
}

struct cost stage_cost(const struct set *set, enum timed_stage stage, int sweeps,
                       bool streams_each_sweep)
{
    const struct law_cost law = law_cost(set);
    const double real_bytes = (double)precision_bytes(set->precision),
                 index_bytes = sizeof(uint32_t),
                 bodies = set->contacts ? (double)set->bodies / (double)set->contacts : 0,
                 impulses = (double)set_space(set)->impulses * real_bytes,
                 velocities = (double)set_space(set)->velocities * real_bytes * bodies;
    if (!procedure_of(set)->is_planned)
        return (struct cost){input_bytes(set, bodies) + impulses, law.prepare + law.update};

    const double input = 2 * index_bytes + input_bytes(set, bodies),
                 sweep = 2 * index_bytes + real_bytes * (law.swept_reals + law.body_reals * bodies),
                 swept = sweep * (streams_each_sweep ? sweeps : 1);
    const struct cost plan = {5 * index_bytes, 0}; /* two indices in; two and a slot out */
    const struct cost solve = {input + swept + impulses, law.prepare + law.update * sweeps};
    switch (stage) {
    case TIMED_PLAN:
        return plan;
    case TIMED_LOAD:
        return (struct cost){input + sweep, law.prepare};
    case TIMED_SWEEP:
        return (struct cost){swept, law.update * sweeps};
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
    if (procedure_of(set)->is_local)
        return (size_t)((double)set->local.starts[set->contacts] * local_block_bytes(set)) +
               2 * reals_bytes(set->local.q, set_space(set)->dimensions * set->contacts);
    return (size_t)((double)whole_contacts(set) * stage_cost(set, TIMED_SWEEP, 1, true).bytes);
}

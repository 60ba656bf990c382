#include "accuracy.h"

#include "rounding.h"
#include "suite/scene/motion.h"
#include "suite/solve/solve_set.h"
#include "suite/util/progress.h"

/* r.W r, which is twice the kinetic energy of the changes of velocity. */
static double work_of(const struct set *set, const struct solution *solution)
{
    const struct space *space = set_space(set);
    double work = 0;
    for (size_t k = 0; procedure_of(set)->is_local && k < space->dimensions * set->contacts; k++)
        work += reals_at(solution->r, k) * (reals_at(solution->u, k) - reals_at(set->local.q, k));
    for (size_t body = 0; body < set->bodies; body++) {
        const double inv_mass = set_body_value(set, BODY_INV_MASS, body);
        for (size_t k = 0; inv_mass > 0 && k < space->dimensions; k++) {
            const double change = reals_at(solution->velocity[k], body) -
                                  set_body_value(set, space->velocity[k], body) -
                                  set_body_value(set, space->kick[k], body);
            work += change * change / inv_mass;
        }
    }
    return work;
}

static double sum_of_squares(struct reals column, size_t rows)
{
    double sum = 0;
    for (size_t row = 0; reals_present(column) && row < rows; row++)
        sum += reals_at(column, row) * reals_at(column, row);
    return sum;
}

/* The sizes of a set's impulses, from a solve that is good to a digit or so. */
struct estimate {
    double work, squared; /* r.W r and r.r */
    double mean_normal;   /* of the loaded contacts, or 0 */
    double scale;         /* of the residual */
};

static bool estimate_impulses(const struct set *set, struct estimate *estimate,
                              struct failure *failure)
{
    struct settings rough = default_settings();
    rough.method = &method_momentum;
    rough.relative_tolerance = 1e-4;
    rough.sweeps = 2000;
    carom_solver *solver = NULL;
    carom_outcome outcome;
    struct solution solution;
    const bool good =
        ((solution_create(&solution, set) && carom_create(&solver) == CAROM_OK) ||
         set_out_of_memory(set, failure)) &&
        solve_set(solver, set, rough, (struct variant){.threads = 0}, &solution, &outcome, failure);
    if (good) {
        *estimate = (struct estimate){
            work_of(set, &solution),
            sum_of_squares(solution.r, set_space(set)->dimensions * set->contacts),
            .scale = outcome.residual_scale};
        for (size_t k = 0; k < MOST_IMPULSES; k++)
            estimate->squared += sum_of_squares(solution.impulse[k], set->contacts);
        for (size_t row = 0, loaded = 0; row < set->contacts; row++) {
            const double jn = reals_at(solution.impulse[0], row);
            if (jn > 0)
                estimate->mean_normal += (jn - estimate->mean_normal) / (double)++loaded;
        }
    }
    solution_release(&solution);
    carom_destroy(solver);
    return good;
}

bool choose_compliance(const struct set *set, double give, double *compliance,
                       struct failure *failure)
{
    struct estimate rigid;
    if (!estimate_impulses(set, &rigid, failure))
        return false;
    *compliance = rigid.squared > 0 ? to_digits(give * rigid.work / rigid.squared, 1) : 0;
    return true;
}

/* Impulses that cancel on every body show in the residual only as the compliance times their error.
 */
double residual_to_settle(double compliance, double mean_impulse)
{
    return 0.01 * compliance * mean_impulse;
}

/* The bodies' motion becomes the stretch of their contacts, and its impulses the warm start. */
static void take_up_motion(struct set *set, const struct solution *solution, struct motion *motions)
{
    const struct space *space = set_space(set);
    read_motions(set, solution->velocity, motions);
    for (size_t row = 0; row < set->contacts; row++) {
        double arms[2][MOST_AXES];
        set_arms(set, row, arms);
        const struct vector g = minus(velocity_at(&motions[set->a[row]], vector_from(arms[0])),
                                      velocity_at(&motions[set->b[row]], vector_from(arms[1]))),
                            normal = normal_of(set, row);
        reals_put(set->contact[CONTACT_BIAS], row,
                  set_contact_value(set, CONTACT_BIAS, row) + dot(g, normal));
        EACH_COLUMN (k, SURFACE_COLUMNS & space->contact_columns)
            reals_put(set->contact[k], row,
                      set_contact_value(set, k, row) -
                          (k == CONTACT_SURFACE_SPEED ? cross_z(g, normal)
                                                      : component(g, k - CONTACT_SURFACE_VX)));
    }
    for (size_t k = 0; k < space->impulses; k++)
        reals_copy(set->contact[space->impulse[k]], solution->impulse[k], set->contacts);
}

/* The method of multipliers. Each round leaves about a sixth of the weight that was not borne. */
bool preload_contacts(struct set *set, struct failure *failure)
{
    enum { ROUNDS = 12 };
    struct estimate soft;
    if (!estimate_impulses(set, &soft, failure))
        return false;
    struct settings settings = default_settings();
    settings.method = &method_momentum;
    settings.sweeps = 1000;
    settings.tolerance =
        residual_to_settle(set_contact_value(set, CONTACT_COMPLIANCE, 0), soft.mean_normal);
    carom_solver *solver = NULL;
    struct solution solution;
    struct motion *motions = calloc(set->bodies + 1, sizeof *motions);
    const column_mask columns = COLUMN(CONTACT_BIAS) | SURFACE_COLUMNS | WARM_COLUMNS;
    bool good =
        (solution_create(&solution, set) && motions && carom_create(&solver) == CAROM_OK &&
         set_reserve_contacts(set, set->contacts, columns & set_space(set)->contact_columns)) ||
        set_out_of_memory(set, failure);
    for (size_t round = 0; good && round < ROUNDS; round++) {
        progress_show("loading the springs", round, ROUNDS);
        good = solve_set(solver, set, settings, (struct variant){.threads = 0}, &solution, NULL,
                         failure);
        if (good)
            take_up_motion(set, &solution, motions);
    }
    free(motions);
    solution_release(&solution);
    carom_destroy(solver);
    return good;
}

bool complete_for_forces(struct settings *given, const struct set *set, struct failure *failure)
{
    const bool is_double = set->precision == PRECISION_DOUBLE;
    if (isnan(given->tolerance) && isnan(given->relative_tolerance)) {
        double least = INFINITY;
        for (size_t row = 0; is_double && row < set->contacts; row++)
            if (set_contact_value(set, CONTACT_COMPLIANCE, row) > 0)
                least = fmin(least, set_contact_value(set, CONTACT_COMPLIANCE, row));
        struct estimate rough = {.scale = 0};
        if (least < INFINITY && !estimate_impulses(set, &rough, failure))
            return false;
        given->relative_tolerance = is_double ? 1e-6 : 1e-4;
        if (rough.scale > 0) { /* the margin allows for the estimate's error */
            const double needed = 0.7 * residual_to_settle(least, rough.mean_normal) / rough.scale;
            given->relative_tolerance = fmax(fmin(1e-4, to_digits(needed, 2)), 1e-12);
        }
    }
    if (given->sweeps < 0 && has_tolerance(*given))
        given->sweeps = 100000;
    return true;
}

#include "checks.h"

#include "suite/set/copies.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void finding_write(struct finding *finding, enum mark mark, size_t contact, const char *format, ...)
{
    finding->mark = mark;
    finding->contact = contact;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
}

void finding_pass(struct finding *finding)
{
    *finding = (struct finding){MARK_PASS, SIZE_MAX, ""};
}

void agree_on_finding(const struct set *set, struct finding *finding)
{
    struct ranks *ranks = set->whole.ranks;
    const int gravity = finding->mark == MARK_FAIL ? 2 : needed_allowance(finding);
    const bool is_gravest = most_of_ranks(ranks, gravity) == gravity;
    const int first = (int)-most_of_ranks(ranks, is_gravest ? -own_rank(ranks) : -INT_MAX);
    if (finding->contact != SIZE_MAX)
        finding->contact = whole_contact_row(set, finding->contact);
    ranks_broadcast(ranks, first, finding, sizeof *finding);
}

size_t first_contact_of(const struct set *set, size_t body)
{
    for (size_t row = 0; row < set->contacts; row++)
        if (set->a[row] == body || set->b[row] == body)
            return row;
    return SIZE_MAX;
}

double largest_inverse_inertia(const struct set *set, size_t body)
{
    const struct space *space = set_space(set);
    double largest = 0;
    for (size_t axis = space->dimensions; axis < space->velocities; axis++)
        largest = fmax(largest, reference_inverse_mass(set, body, axis));
    return largest;
}

static void measure_end(struct scales *scales, const struct set *set, size_t body, double arm)
{
    scales->arm[body] = fmax(scales->arm[body], arm);
    scales->degree[body]++;
    if (scales->degree[body] > scales->most_degree && !set_is_fixed(set, body))
        scales->most_degree = scales->degree[body];
}

static bool combine_scales(struct scales *scales, const struct set *set)
{
    double(*both)[2] = calloc(set->bodies + 1, sizeof *both);
    for (size_t body = 0; both && body < set->bodies; body++) {
        both[body][0] = scales->arm[body];
        both[body][1] = scales->degree[body];
    }
    const bool good = both && combine_copies(set, *both, 2, 1);
    double most = 0;
    for (size_t body = 0; good && body < set->bodies; body++) {
        scales->arm[body] = both[body][0];
        scales->degree[body] = (uint32_t)fmin(both[body][1], UINT32_MAX);
        most = set_is_fixed(set, body) ? most : fmax(most, scales->degree[body]);
    }
    if (good)
        scales->most_degree = (uint32_t)most_of_ranks(set->whole.ranks, most);
    free(both);
    return good;
}

bool scales_measure(struct scales *scales, const struct set *set)
{
    *scales = (struct scales){.arm = calloc(set->bodies + 1, sizeof *scales->arm),
                              .degree = calloc(set->bodies + 1, sizeof *scales->degree)};
    if (!scales->arm || !scales->degree)
        return false;
    for (size_t row = 0; row < set->contacts; row++) {
        struct reference_contact c = reference_contact(set, row);
        measure_end(scales, set, c.a, c.arm[0]);
        measure_end(scales, set, c.b, c.arm[1]);
    }
    return !set->whole.ranks || combine_scales(scales, set);
}

void scales_release(struct scales *scales)
{
    free(scales->arm);
    free(scales->degree);
    *scales = (struct scales){.arm = NULL};
}

double speed_of(const struct set *set, const double *v, double arm)
{
    const struct space *space = set_space(set);
    double along[MOST_AXES] = {0}, about[MOST_SPINS] = {0};
    memcpy(along, v, space->dimensions * sizeof *v);
    memcpy(about, v + space->dimensions, space->spins * sizeof *v);
    const double linear = length_of(along), spin = length_of(about) * arm;
    return spin > linear || isnan(spin) ? spin : linear;
}

double yield_speed(const struct set *set, const struct reference_contact *c, struct components j)
{
    if (procedure_of(set)->is_local)
        return reference_size((struct components){.n = c->kn * j.n, .t = {c->kt * length_of(j.t)}});
    return c->compliance > 0 ? c->compliance * reference_size(j) : 0;
}

double one_rounding(const struct set *set, double size)
{
    return size * precision_epsilon(set->precision) / 2 + precision_min(set->precision);
}

double substep_rounding(int substeps)
{
    return fmax(1, substeps / 4.0 * sqrt(substeps / 4.0));
}

double reference_tolerance(enum precision precision, uint32_t most_degree)
{
    /* In double precision the reference rounds as much as the kernel does. */
    return fmax(1e-5, fmin(most_degree * 0x1p-26, 1e-3)) *
           (precision == PRECISION_DOUBLE ? 1e-8 : 1);
}

/* A pile at rest is still, but each warm start throws its bodies about before it balances. */
static double speed_within_step(const struct set *set, const struct scales *scales,
                                const struct solution *solution)
{
    double largest = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        largest = fmax(largest, (c.ma + c.mb) * fmax(reals_at(solution->warm[0], row),
                                                     set_contact_value(set, CONTACT_JN, row)));
    }
    for (size_t body = 0; body < set->bodies; body++) {
        double moved[MOST_VELOCITIES];
        reference_motion(set, solution->move, body, moved);
        if (scales->degree[body] > 0)
            largest = fmax(largest, speed_of(set, moved, scales->arm[body]) / set_dt(set));
    }
    return largest;
}

double largest_speed(const struct set *set, const struct scales *scales,
                     const struct solution *solution)
{
    double largest = procedure_of(set)->moves ? speed_within_step(set, scales, solution) : 0;
    for (size_t row = 0; set_yields(set) && row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        largest = fmax(fmax(largest, reference_size(local_rows(set_space(set), set->local.q, row))),
                       fmax(yield_speed(set, &c, reference_warm_start(set, &c, row)),
                            yield_speed(set, &c, solution_impulse(solution, row))));
    }
    for (size_t body = 0; body < set->bodies; body++) {
        if (scales->degree[body] == 0)
            continue;
        const double arm = scales->arm[body];
        double before[MOST_VELOCITIES], kicked[MOST_VELOCITIES], after[MOST_VELOCITIES];
        reference_initial(set, body, false, before);
        reference_initial(set, body, true, kicked);
        reference_motion(set, solution->velocity, body, after);
        largest = fmax(fmax(largest, speed_of(set, before, arm)),
                       fmax(speed_of(set, kicked, arm), speed_of(set, after, arm)));
    }
    return most_of_ranks(set->whole.ranks, largest);
}

/* Enough to tell any two of its numbers apart. */
static int digits_of(const struct set *set)
{
    return set->precision == PRECISION_DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
}

void fill_with_nan(const struct set *set, const struct solution *solution)
{
    struct solution_column columns[SOLUTION_COLUMNS];
    /* Without resistance the rolling impulses are not written, and stay 0. */
    struct solution written = *solution;
    for (size_t k = 0; k < set_space(set)->spins; k++)
        if (!reals_present(set->contact[CONTACT_ROLLING_RESISTANCE]))
            written.rolling[k] = written.warm[set_space(set)->impulses + k] = NO_REALS;
    for (size_t k = solution_columns(&written, columns); k-- > 0;)
        if (reals_present(columns[k].values))
            memset(reals_data(columns[k].values), 0xff,
                   reals_bytes(columns[k].values, columns[k].rows));
}

void check_bits(const struct set *set, const int32_t *colour, const struct solution *expected,
                const struct solution *solution, struct finding *finding)
{
    struct solution_column wanted[SOLUTION_COLUMNS], found[SOLUTION_COLUMNS];
    const size_t count = solution_columns(expected, wanted),
                 bytes = precision_bytes(set->precision);
    int earliest = INT_MAX; /* a wrong velocity counts last, since a wrong impulse would cause it */
    solution_columns(solution, found);
    finding_pass(finding);
    for (size_t k = 0; k < count; k++) {
        const char *due = reals_data(wanted[k].values), *got = reals_data(found[k].values);
        const bool of_bodies = wanted[k].of_bodies,
                   differs = memcmp(due, got, wanted[k].rows * bytes) != 0;
        for (size_t row = 0; differs && row < wanted[k].rows; row++) {
            const size_t contact = of_bodies ? SIZE_MAX : row / solution_width(solution);
            const bool is_velocity = of_bodies || due == reals_data(expected->u);
            const int turn = is_velocity ? INT_MAX - 1 : colour ? colour[contact] : 0;
            if (turn >= earliest || memcmp(due + row * bytes, got + row * bytes, bytes) == 0)
                continue;
            earliest = turn;
            finding_fail(finding, of_bodies ? first_contact_of(set, row) : contact,
                         "%s is %.*g in row %zu; scalar gives %.*g", wanted[k].name, digits_of(set),
                         reals_at(found[k].values, row), row, digits_of(set),
                         reals_at(wanted[k].values, row));
        }
    }
}

/* What a body's contacts do to it, and the sizes of their impulses and moments. */
struct burden {
    double change[MOST_VELOCITIES], load, twist;
};

static void add_up_impulses(const struct set *set, const struct solution *solution, double speed,
                            struct burden *burdens)
{
    const struct space *space = set_space(set);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const struct components j = solution_impulse(solution, row);
        struct burden *a = &burdens[c.a], *b = &burdens[c.b];
        double size = 0, moment = 0;
        for (size_t k = 0; k < space->impulses; k++)
            size += fabs(reals_at(solution->impulse[k], row)) +
                    fabs(set_contact_value(set, space->impulse[k], row));
        for (size_t k = 0; k < space->spins; k++)
            moment += fabs(j.r[k]) + fabs(set_contact_value(set, space->rolling[k], row));
        /* A bounce may take back what an impact at that speed gave. */
        if (reals_present(set->contact[CONTACT_RESTITUTION]) && !c.locked)
            moment += set_contact_value(set, CONTACT_ROLLING_RESISTANCE, row) * speed / c.kn;
        reference_apply(&c, j, a->change, b->change);
        a->load += size;
        b->load += size;
        a->twist += moment;
        b->twist += moment;
    }
}

/* The most that an impulse, or a moment, of 1 in any direction adds along that axis. */
static double mobility(const struct set *set, size_t body, size_t axis)
{
    double sum = fabs(reference_inverse_mass(set, body, axis));
    /* The entries xy, xz and yz lack the spins 5, 4 and 3. */
    for (size_t k = 0; set_has_tensors(set) && axis >= MOST_AXES && k < 3; k++)
        sum += axis == 5 - k ? 0 : fabs(set_body_value(set, BODY_INV_INERTIA_XY + k, body));
    return sum;
}

/* How often a body's velocity is rounded: as its terms are stored, and at every update. */
static const double stored_roundings = 4;

static double count_roundings(const struct set *set, uint32_t degree, double sweeps)
{
    const double count = stored_roundings + (sweeps + 1) * degree;
    /* Each sub-step has two passes, and its kick. */
    return procedure_of(set)->moves ? (3 * count + 2 * sweeps) * sqrt(sweeps) : count;
}

struct slack {
    double plain, allowed;
    double of_sweeps; /* what it would be with no limit on the drift */
};

/* On the way, a velocity may be as large as any in the set. */
static struct slack balance_slack(const struct set *set, const struct scales *scales, size_t body,
                                  size_t axis, struct drift drift, double speed,
                                  const struct burden *burden)
{
    const bool spins = axis >= set_space(set)->dimensions;
    const double inverse = mobility(set, body, axis), arm = spins ? scales->arm[body] : 1,
                 per_speed = arm > 0 ? 1 / arm : 0;
    if (inverse == 0)
        return (struct slack){0, 0, 0};
    const double size = inverse * (arm * burden->load + (spins ? burden->twist : 0)) +
                        speed * per_speed +
                        fabs(set_body_value(set, set_space(set)->velocity[axis], body)) +
                        fabs(reference_kick(set, body, axis));
    const double one = one_rounding(set, size),
                 most_drift =
                     fmin(arm > 0 ? drift.most / arm : drift.most, MOST_ALLOWANCE * size + one),
                 of_few = one * count_roundings(set, scales->degree[body],
                                                fmin(drift.sweeps, FEW_SWEEPS)),
                 of_all = one * count_roundings(set, scales->degree[body], drift.sweeps),
                 allowed = fmin(of_all, stored_roundings * one + most_drift);
    return (struct slack){fmin(of_few, allowed), allowed, of_all};
}

/* Scaling to a cap takes a sum of squares, a root, a quotient and a product: under 5 roundings. */
static void check_limits(const struct set *set, const struct solution *solution, size_t body,
                         struct finding *finding)
{
    const struct space *space = set_space(set);
    const int digits = digits_of(set);
    double v[MOST_VELOCITIES];
    reference_motion(set, solution->velocity, body, v);
    for (size_t axis = 0; axis < space->velocities; axis++)
        if (reference_is_locked(set, body, axis) &&
            (v[axis] != 0 || reals_at(solution->move[axis], body) != 0))
            finding_fail(finding, first_contact_of(set, body),
                         "body %" PRIu64 " has moved or ends with %s = %.*g, which is locked",
                         whole_body_row(set, body), body_column_names[space->velocity[axis]],
                         digits, v[axis]);
    for (int spins = 0; spins < 2; spins++) {
        const struct limited_part part = reference_part(set, body, spins);
        const double length = length_of_part(part, v);
        if (part.cap > 0 && !(length <= part.cap + 5 * one_rounding(set, part.cap)))
            finding_fail(finding, first_contact_of(set, body),
                         "body %" PRIu64 " ends at %.*g, past its %s", whole_body_row(set, body),
                         digits, length, body_column_names[spins ? BODY_MAX_SPIN : BODY_MAX_SPEED]);
    }
}

/* Each product and each sum is rounded, in the solver and in double precision here too. */
static void check_local_balance(const struct set *set, const struct solution *solution,
                                struct finding *finding)
{
    for (size_t row = 0; row < set->contacts && finding->mark == MARK_PASS; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const struct contact_velocity due = local_velocity(set, &c, solution);
        const double off = reference_size(
                         components_sum(local_rows(set_space(set), solution->u, row), -1, due.g)),
                     allowed = (double)(local_summands(set, row) + 1) *
                               (one_rounding(set, due.terms) + DBL_EPSILON / 2 * due.terms);
        if (!(isfinite(off) && off <= allowed))
            finding_fail(finding, row, "u is off W r + q by %.3g, and rounding explains %.3g", off,
                         allowed);
    }
}

bool check_balance(const struct set *set, const struct scales *scales, struct drift drift,
                   const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    const struct space *space = set_space(set);
    struct burden *burdens = calloc(set->bodies + 1, sizeof *burdens);
    const double speed = largest_speed(set, scales, solution);
    double most_drift = 0;
    finding_pass(finding);
    if (!burdens)
        return false;
    if (procedure_of(set)->is_local)
        check_local_balance(set, solution, finding);
    else
        add_up_impulses(set, solution, speed, burdens);
    if (!combine_copies(set, (double *)burdens, sizeof *burdens / sizeof(double), 0)) {
        free(burdens);
        return false;
    }
    const bool has_limits = set_has_limits(set);
    for (size_t body = 0; has_limits && body < set->bodies && finding->mark == MARK_PASS; body++)
        check_limits(set, solution, body, finding);
    for (size_t k = 0; k < set->bodies * space->velocities && finding->mark == MARK_PASS; k++) {
        size_t body = k / space->velocities, axis = k % space->velocities;
        if (has_limits && (reference_is_locked(set, body, axis) ||
                           is_slowed(reference_part(set, body, axis >= space->dimensions))))
            continue;
        const struct slack slack =
            balance_slack(set, scales, body, axis, drift, speed, &burdens[body]);
        double due = set_body_value(set, space->velocity[axis], body) +
                     reference_kick(set, body, axis) + burdens[body].change[axis];
        double found = reals_at(solution->velocity[axis], body);
        if (!(isfinite(found) && fabs(found - due) <= slack.allowed))
            finding_fail(
                finding, first_contact_of(set, body),
                "body %" PRIu64 " ends with %s = %.*g, but its impulses and kick make %.*g%s",
                whole_body_row(set, body), body_column_names[space->velocity[axis]], digits, found,
                digits, due,
                fabs(found - due) <= slack.of_sweeps
                    ? "; rounding in that many sweeps can drift so far, which is past the tolerance"
                    : "");
        else if (fabs(found - due) > fmax(slack.plain, most_drift))
            finding_allow(finding,
                          "over many sweeps, body %" PRIu64
                          "'s %s has drifted from its impulses by %.2g, "
                          "where %.2g is allowed",
                          whole_body_row(set, body), body_column_names[space->velocity[axis]],
                          most_drift = fabs(found - due), slack.allowed);
    }
    free(burdens);
    agree_on_finding(set, finding);
    return true;
}

/* Jt is projected from a sum of impulses and of speeds over kt, and keeps their rounding. */
static bool is_tangent(const struct set *set, const struct solution *solution,
                       const struct reference_contact *c, struct components j, double rounding)
{
    const double size = j.n + length_of(j.t), across = fabs(c->law->project(c, j.t));
    if (across <= rounding * (size + precision_min(set->precision)))
        return true;
    const double speeds =
        reference_before(set, c, true).terms + reference_after(set, c, solution).terms;
    return across * c->kt <= rounding * (size * c->kt + speeds);
}

void check_cone(const struct set *set, const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    const double epsilon = precision_epsilon(set->precision),
                 least = epsilon * precision_min(set->precision);
    /* A vector is cut to its length with a root and a quotient. */
    const double rolling_slack = set_space(set)->spins > 1 ? 8 * epsilon : epsilon;
    finding_pass(finding);
    for (size_t row = 0; row < set->contacts && finding->mark == MARK_PASS; row++) {
        const struct reference_contact c = reference_contact(set, row);
        /* The law bounds a sub-step's impulses exactly, and a step's totals only to their rounding.
         */
        const struct components j = solution_next_start(solution, row);
        const double jt = length_of(j.t), jr = length_of(j.r),
                     total = solution_impulse(solution, row).n,
                     resistance = set_contact_value(set, CONTACT_ROLLING_RESISTANCE, row);
        /* The terms of rho may cancel, but their rounding does not. */
        const double slack =
            c.mu > 0 ? c.mu * (8 * epsilon * (j.n + c.rho_terms * jt) + least) + least : 0;
        if (!(j.n >= 0 && isfinite(j.n) && jt <= c.mu * j.n + slack))
            finding_fail(finding, row, "Jn, |Jt| are %.*g, %.*g, outside the cone of friction %.*g",
                         digits, j.n, digits, jt, digits, c.mu);
        else if (!is_tangent(set, solution, &c, j, 8 * epsilon))
            finding_fail(finding, row,
                         "Jt is (%.*g, %.*g, %.*g), which is not in the tangent plane", digits,
                         j.t[0], digits, j.t[1], digits, j.t[2]);
        else if (!(total >= 0))
            finding_fail(finding, row, "the step's Jn is %.*g, below 0", digits, total);
        else if (!(jr <= (1 + rolling_slack) * resistance * j.n + least))
            finding_fail(finding, row, "Jn, |Jr| are %.*g, %.*g, past the rolling resistance",
                         digits, j.n, digits, jr);
    }
    agree_on_finding(set, finding);
}

struct plan_check {
    const struct set *set;
    uint32_t *contact_in; /* each slot's contact, plus 1 */
    uint32_t *latest_on;  /* each body's latest slot, plus 1 */
    struct finding *finding;
};

static void find_conflict(const struct plan_check *checker, struct range batch)
{
    const struct set *set = checker->set;
    for (uint32_t slot = (uint32_t)batch.begin;
         slot < batch.end && checker->finding->mark == MARK_PASS; slot++) {
        if (checker->contact_in[slot] == 0)
            continue;
        const size_t row = checker->contact_in[slot] - 1, ends[] = {set->a[row], set->b[row]};
        for (size_t k = 0; k < 2; k++) {
            uint32_t *latest = &checker->latest_on[ends[k]];
            if (*latest > batch.begin && *latest <= slot && !set_is_fixed(set, ends[k]))
                finding_fail(
                    checker->finding, row,
                    "the plan puts it in one batch with contact %u, and both move body %zu",
                    checker->contact_in[*latest - 1] - 1, ends[k]);
            *latest = slot + 1;
        }
    }
}

static void check_rows(const struct plan_check *checker, const struct reference *reference,
                       const struct planned_row *rows, size_t slots)
{
    struct finding *finding = checker->finding;
    const int32_t *colour = reference->colour;
    for (size_t at = 0, first = 0; at < checker->set->contacts && finding->mark == MARK_PASS;
         at++) {
        const size_t row = reference->order[at];
        const struct planned_row own = rows[row];
        first = reference->points[row] > 0 ? at : first;
        const int planned = own.colour == OVERFLOW_COLOUR ? REFERENCE_OVERFLOW : own.colour;
        if (planned != colour[row])
            finding_fail(finding, row, "the plan gives it colour %d, not %d", planned, colour[row]);
        else if (own.point != at - first)
            finding_fail(finding, row, "the plan makes it point %d of a manifold, not %zu",
                         own.point, at - first);
        else if (own.slot != rows[reference->order[first]].slot)
            finding_fail(finding, row, "the plan parts it from its manifold");
        else if (own.point > 0)
            continue;
        else if (own.slot >= slots || checker->contact_in[own.slot] != 0)
            finding_fail(finding, row, "the plan gives it no slot of its own");
        else
            checker->contact_in[own.slot] = (uint32_t)row + 1;
    }
}

/* A local problem has one batch for each colour, and no two contacts of a colour are coupled. */
static void check_local_rows(const struct plan_check *checker, const int32_t *colour,
                             const carom_solver *solver, const struct planned_row *rows)
{
    for (size_t row = 0; row < checker->set->contacts && checker->finding->mark == MARK_PASS;
         row++) {
        const uint32_t slot = rows[row].slot;
        struct range batch;
        if (!solver_batch(solver, (size_t)colour[row], &batch) || slot < batch.begin ||
            slot >= batch.end || checker->contact_in[slot]++ > 0)
            finding_fail(checker->finding, row,
                         "the plan gives it no slot of its own in the batch of colour %d",
                         colour[row]);
    }
}

bool check_plan_batches(const struct set *set, const struct reference *reference,
                        const carom_solver *solver, struct finding *finding)
{
    struct planned_row *rows = calloc(set->contacts + 1, sizeof *rows);
    const size_t slots = rows ? solver_planned_rows(solver, rows) : 0;
    struct plan_check checker = {set, calloc(slots + 1, sizeof(uint32_t)),
                                 calloc(set->bodies + 1, sizeof(uint32_t)), finding};
    const bool have_memory = rows && checker.contact_in && checker.latest_on;
    finding_pass(finding);
    const bool is_local = procedure_of(set)->is_local;
    if (have_memory && is_local)
        check_local_rows(&checker, reference->colour, solver, rows);
    else if (have_memory)
        check_rows(&checker, reference, rows, slots);
    struct range batch;
    for (size_t k = 0; have_memory && !is_local && solver_batch(solver, k, &batch); k++)
        find_conflict(&checker, batch);
    free(rows);
    free(checker.contact_in);
    free(checker.latest_on);
    return have_memory;
}

#include "checks.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void finding_fail(struct finding *finding, size_t contact, const char *format, ...)
{
    finding->mark = MARK_FAIL;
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

size_t first_contact_of(const struct set *set, size_t body)
{
    for (size_t row = 0; row < set->contacts; row++)
        if (set->a[row] == body || set->b[row] == body)
            return row;
    return SIZE_MAX;
}

static void measure_end(struct scales *scales, size_t body, double arm, double m, double i)
{
    scales->arm[body] = fmax(scales->arm[body], arm);
    scales->degree[body]++;
    if ((m > 0 || i > 0) && scales->degree[body] > scales->most_degree)
        scales->most_degree = scales->degree[body];
    if (i > 0 && arm > 0) /* a body on an axle has no radius of gyration to speak of */
        scales->most_arm = fmax(scales->most_arm, m > 0 ? arm * sqrt(i / m) : INFINITY);
}

bool scales_measure(struct scales *scales, const struct set *set)
{
    *scales = (struct scales){.arm = calloc(set->bodies + 1, sizeof *scales->arm),
                              .degree = calloc(set->bodies + 1, sizeof *scales->degree)};
    if (!scales->arm || !scales->degree)
        return false;
    for (size_t row = 0; row < set->contacts; row++) {
        struct reference_contact c = reference_contact(set, row);
        measure_end(scales, c.a, sqrt(c.an * c.an + c.at * c.at), c.ma, c.ia);
        measure_end(scales, c.b, sqrt(c.bn * c.bn + c.bt * c.bt), c.mb, c.ib);
        scales->most_friction = fmax(scales->most_friction, c.mu);
    }
    return true;
}

void scales_release(struct scales *scales)
{
    free(scales->arm);
    free(scales->degree);
    *scales = (struct scales){.arm = NULL};
}

double speed_of(const double v[VELOCITIES], double arm)
{
    double linear = hypot(v[BODY_VX], v[BODY_VY]), spin = fabs(v[BODY_OMEGA]) * arm;
    return spin > linear || isnan(spin) ? spin : linear;
}

double substep_rounding(int substeps)
{
    return fmax(1, substeps / 4.0 * sqrt(substeps / 4.0));
}

double reference_tolerance(enum precision precision, uint32_t most_degree)
{
    /* In double precision the reference rounds as much as the kernel does. */
    return fmax(1e-5, most_degree * 0x1p-26) * (precision == PRECISION_DOUBLE ? 1e-8 : 1);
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
        const double moved[] = {reals_at(solution->move[0], body),
                                reals_at(solution->move[1], body),
                                reals_at(solution->move[2], body)};
        if (scales->degree[body] > 0)
            largest = fmax(largest, speed_of(moved, scales->arm[body]) / set->capture.settings.dt);
    }
    return largest;
}

double largest_speed(const struct set *set, const struct scales *scales,
                     const struct solution *solution)
{
    double largest = set_is_step(set) ? speed_within_step(set, scales, solution) : 0;
    for (size_t body = 0; body < set->bodies; body++) {
        if (scales->degree[body] == 0)
            continue;
        double before[VELOCITIES], kicked[VELOCITIES], after[VELOCITIES], arm = scales->arm[body];
        for (size_t axis = 0; axis < VELOCITIES; axis++) {
            before[axis] = set_body_value(set, axis, body);
            kicked[axis] = before[axis] + reference_kick(set, body, axis);
            after[axis] = reals_at(solution->velocity[axis], body);
        }
        largest = fmax(fmax(largest, speed_of(before, arm)),
                       fmax(speed_of(kicked, arm), speed_of(after, arm)));
    }
    return largest;
}

double distance_from(const struct reference *reference, const struct scales *scales,
                     const struct solution *solution, size_t body)
{
    double difference[VELOCITIES];
    for (size_t axis = 0; axis < VELOCITIES; axis++)
        difference[axis] =
            reals_at(solution->velocity[axis], body) - reference->velocity[body][axis];
    double distance = speed_of(difference, scales->arm[body]);
    return isnan(distance) ? INFINITY : scales->degree[body] > 0 ? distance : 0;
}

/* Enough to tell any two of its numbers apart. */
static int digits_of(const struct set *set)
{
    return set->precision == PRECISION_DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
}

static bool same_bits(const struct reals *expected, const struct reals *found, size_t columns,
                      size_t row)
{
    for (size_t k = 0; k < columns; k++) {
        const size_t bytes = reals_bytes(expected[k], 1);
        const char *wanted = reals_data(expected[k]), *got = reals_data(found[k]);
        if (memcmp(wanted + row * bytes, got + row * bytes, bytes) != 0)
            return false;
    }
    return true;
}

static void check_bits_of_step(const struct set *set, const struct solution *expected,
                               const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    struct solution_column wanted[SOLUTION_COLUMNS], found[SOLUTION_COLUMNS];
    const size_t count = solution_columns(expected, wanted);
    solution_columns(solution, found);
    for (size_t k = VELOCITIES + IMPULSES; k < count; k++)
        for (size_t row = 0; row < wanted[k].rows && finding->mark == MARK_PASS; row++)
            if (!same_bits(&wanted[k].values, &found[k].values, 1, row))
                finding_fail(finding, wanted[k].of_bodies ? first_contact_of(set, row) : row,
                             "%s is %.*g in row %zu; scalar gives %.*g", wanted[k].name, digits,
                             reals_at(found[k].values, row), row, digits,
                             reals_at(wanted[k].values, row));
}

void check_bits(const struct set *set, const int8_t *colour, const struct solution *expected,
                const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    size_t first = SIZE_MAX;
    for (size_t row = 0; row < set->contacts; row++)
        if (!same_bits(expected->impulse, solution->impulse, IMPULSES, row) &&
            (first == SIZE_MAX || colour[row] < colour[first]))
            first = row;
    if (first != SIZE_MAX) {
        finding_fail(finding, first, "Jn, Jt are %.*g, %.*g; scalar gives %.*g, %.*g", digits,
                     reals_at(solution->impulse[0], first), digits,
                     reals_at(solution->impulse[1], first), digits,
                     reals_at(expected->impulse[0], first), digits,
                     reals_at(expected->impulse[1], first));
        return;
    }
    const struct reals *v = solution->velocity, *wanted = expected->velocity;
    for (size_t body = 0; body < set->bodies; body++) {
        if (!same_bits(wanted, v, VELOCITIES, body)) {
            finding_fail(finding, first_contact_of(set, body),
                         "body %zu moves at %.*g, %.*g, %.*g; scalar gives %.*g, %.*g, %.*g", body,
                         digits, reals_at(v[0], body), digits, reals_at(v[1], body), digits,
                         reals_at(v[2], body), digits, reals_at(wanted[0], body), digits,
                         reals_at(wanted[1], body), digits, reals_at(wanted[2], body));
            return;
        }
    }
    finding_pass(finding);
    check_bits_of_step(set, expected, solution, finding);
}

/* Sums each body's changes of velocity, and their sizes. */
static void add_up_impulses(const struct set *set, const struct solution *solution,
                            double (*change)[VELOCITIES], double *load, double *twist)
{
    for (size_t row = 0; row < set->contacts; row++) {
        struct reference_contact c = reference_contact(set, row);
        double jn = reals_at(solution->impulse[0], row), jt = reals_at(solution->impulse[1], row);
        double size = fabs(jn) + fabs(jt) + fabs(set_contact_value(set, CONTACT_JN, row)) +
                      fabs(set_contact_value(set, CONTACT_JT, row));
        reference_apply(&c, jn, jt, change[c.a], change[c.b]);
        if (reals_present(solution->rolling[0])) {
            change[c.a][BODY_OMEGA] += c.ia * reals_at(solution->rolling[0], row);
            change[c.b][BODY_OMEGA] -= c.ib * reals_at(solution->rolling[0], row);
            const double moment = fabs(reals_at(solution->rolling[0], row)) +
                                  fabs(set_contact_value(set, CONTACT_JR, row));
            twist[c.a] += moment;
            twist[c.b] += moment;
        }
        load[c.a] += size;
        load[c.b] += size;
    }
}

struct slack {
    double allowed, of_sweeps; /* the second is what it would be with no limit on the drift */
};

/* The stored numbers are rounded. So is the velocity at every update, and on the way that may be as
 * large as any in the set. */
static struct slack balance_slack(const struct set *set, const struct scales *scales, size_t body,
                                  size_t axis, struct drift drift, double speed, double load,
                                  double twist)
{
    const double stored = 4, arm = axis == BODY_OMEGA ? scales->arm[body] : 1,
                 per_speed = arm > 0 ? 1 / arm : 0, sweeps = drift.sweeps;
    double roundings = stored + (sweeps + 1) * scales->degree[body];
    if (set_is_step(set)) /* each sub-step has two passes, and its kick */
        roundings = (3 * roundings + 2 * sweeps) * sqrt(sweeps);
    if (reference_inverse_mass(set, body, axis) == 0)
        return (struct slack){0, 0};
    const double size =
        reference_inverse_mass(set, body, axis) * (arm * load + (axis == BODY_OMEGA ? twist : 0)) +
        speed * per_speed + fabs(set_body_value(set, axis, body)) +
        fabs(reference_kick(set, body, axis));
    const double one = size * precision_epsilon(set->precision) / 2 + precision_min(set->precision);
    return (struct slack){
        fmin(roundings * one, stored * one + (arm > 0 ? drift.most / arm : drift.most)),
        roundings * one};
}

bool check_balance(const struct set *set, const struct scales *scales, struct drift drift,
                   const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    double(*change)[VELOCITIES] = calloc(set->bodies + 1, sizeof *change);
    double *load = calloc(2 * set->bodies + 1, sizeof *load);
    const bool have_memory = change && load;
    const double speed = largest_speed(set, scales, solution);
    finding_pass(finding);
    if (have_memory)
        add_up_impulses(set, solution, change, load, load + set->bodies);
    for (size_t k = 0; have_memory && k < set->bodies * VELOCITIES && finding->mark == MARK_PASS;
         k++) {
        size_t body = k / VELOCITIES, axis = k % VELOCITIES;
        const struct slack slack = balance_slack(set, scales, body, axis, drift, speed, load[body],
                                                 load[set->bodies + body]);
        double due =
            set_body_value(set, axis, body) + reference_kick(set, body, axis) + change[body][axis];
        double found = reals_at(solution->velocity[axis], body);
        if (!(isfinite(found) && fabs(found - due) <= slack.allowed))
            finding_fail(
                finding, first_contact_of(set, body),
                "body %zu ends with %s = %.*g, but its impulses and kick make %.*g%s", body,
                body_column_names[axis], digits, found, digits, due,
                fabs(found - due) <= slack.of_sweeps
                    ? "; rounding in that many sweeps can drift so far, which is past the tolerance"
                    : "");
    }
    free(change);
    free(load);
    return have_memory;
}

void check_cone(const struct set *set, const struct solution *solution, struct finding *finding)
{
    const int digits = digits_of(set);
    /* The law bounds a sub-step's impulses. The bounce may take a step's total out of the cone. */
    const struct reals *impulse = set_is_step(set) ? solution->warm : solution->impulse;
    const double epsilon = precision_epsilon(set->precision),
                 least = epsilon * precision_min(set->precision);
    finding_pass(finding);
    for (size_t row = 0; row < set->contacts && finding->mark == MARK_PASS; row++) {
        struct reference_contact c = reference_contact(set, row);
        double jn = reals_at(impulse[0], row), jt = fabs(reals_at(impulse[1], row));
        /* The terms of rho may cancel, but their rounding does not. */
        double rho = c.locked ? 0 : (fabs(c.ia * c.an * c.at) + fabs(c.ib * c.bn * c.bt)) / c.kn;
        double slack = c.mu > 0 ? c.mu * (8 * epsilon * (jn + rho * jt) + least) + least : 0;
        if (!(jn >= 0 && isfinite(jn) && jt <= c.mu * jn + slack))
            finding_fail(finding, row, "Jn, Jt are %.*g, %.*g, outside the cone of friction %.*g",
                         digits, jn, digits, reals_at(impulse[1], row), digits, c.mu);
        else if (reals_present(solution->rolling[0]) && !(reals_at(solution->impulse[0], row) >= 0))
            finding_fail(finding, row, "the step's Jn is %.*g, below 0", digits,
                         reals_at(solution->impulse[0], row));
        else if (reals_present(solution->rolling[0]) &&
                 !(fabs(reals_at(solution->warm[2], row)) <=
                   (1 + epsilon) * set_contact_value(set, CONTACT_ROLLING_RESISTANCE, row) * jn +
                       least))
            finding_fail(finding, row, "Jn, Jr are %.*g, %.*g, past the rolling resistance", digits,
                         jn, digits, reals_at(solution->warm[2], row));
    }
}

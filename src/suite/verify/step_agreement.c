#include "agreement.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The library's own step, held open, and advanced as far as the reference has asked about. */
struct follower {
    const struct exam *exam;
    struct solution unbounced; /* the same step, with no restitution */
    struct view view;
    int substeps_moved;
};

/* Each kind of contact rounds its gap in its own way, so this is the one that the push will see. */
static bool gap_is_open(struct follower *self, int substep, size_t row)
{
    static const carom_pass passes[] = {CAROM_PASS_PUSH, CAROM_PASS_MOVE, CAROM_PASS_RELAX,
                                        CAROM_PASS_WARM_START};
    for (; self->substeps_moved < substep; self->substeps_moved++)
        for (size_t k = 0; k < sizeof passes / sizeof *passes; k++)
            carom_run_pass(self->exam->solver, passes[k], 1);
    return solver_gap(self->exam->solver, row) > 0;
}

static bool kernels_side(void *context, enum tie tie, int substep, size_t row)
{
    struct follower *self = context;
    if (tie == TIE_GAP_IS_OPEN)
        return gap_is_open(self, substep, row);
    if (tie == TIE_TOOK_AN_IMPULSE)
        return reals_at(self->unbounced.impulse[0], row) > 0;
    const struct set *set = self->exam->set;
    const struct step_options *options = &self->exam->settings.step;
    const double h = set_round(set, set_dt(set) / options->substeps);
    double start[2][MOST_VELOCITIES];
    reference_start_of_step(set, set->a[row], h, false, start[0]);
    reference_start_of_step(set, set->b[row], h, false, start[1]);
    const double gn0 = kernels_terms(self->exam, row, start).gn;
    if (tie != TIE_GAP_CLOSES)
        return (tie == TIE_PARTS_FAST ? gn0 : -gn0) > set_round(set, options->bounce_speed);
    double moved[2][MOST_VELOCITIES];
    reference_motion(set, self->unbounced.move, set->a[row], moved[0]);
    reference_motion(set, self->unbounced.move, set->b[row], moved[1]);
    /* Movements change the gap as velocities give gn. */
    const double gap =
        set_contact_value(set, CONTACT_SEPARATION, row) + kernels_terms(self->exam, row, moved).gn;
    return set_round(set, gap) + set_round(set, h * gn0) < 0;
}

/* Plans the step, and takes it once without its bounce. */
static bool prepare_follower(struct follower *self)
{
    const struct exam *exam = self->exam;
    if (!solution_create(&self->unbounced, exam->set))
        return set_out_of_memory(exam->set, exam->failure);
    view_open(&self->view, exam->set, &self->unbounced, false);
    struct view inelastic = self->view;
    inelastic.contacts.restitution = (carom_column){0};
    return (plan_set(exam->solver, exam->set, &self->view, exam->settings, exam->variant) ==
                CAROM_OK &&
            solve_planned_set(exam->solver, exam->set, &inelastic, NULL) == CAROM_OK) ||
           solver_failed(exam->solver, exam->set, exam->failure);
}

/* The balance cannot check a body that is damped or capped. So if it touches nothing, its velocity
 * and its spin are each held to the reference here, by their own size. */
static bool is_off_alone(const struct set *set, const struct reference *reference,
                         const struct solution *solution, size_t body)
{
    double before[MOST_VELOCITIES], kicked[MOST_VELOCITIES];
    reference_initial(set, body, false, before);
    reference_initial(set, body, true, kicked);
    bool is_off = false;
    for (int spins = 0; spins < 2; spins++) {
        const struct limited_part part = reference_part(set, body, spins);
        const double allowed = (length_of_part(part, before) + length_of_part(part, kicked)) *
                               reference_tolerance(set->precision, 1) *
                               substep_rounding(reference->sweeps);
        for (size_t axis = part.first; is_slowed(part) && axis < part.first + part.count; axis++)
            is_off |= !(fabs(reals_at(solution->velocity[axis], body) -
                             reference->velocity[body][axis]) <= allowed);
    }
    return is_off;
}

/* As a speed: of the velocities, of the movements over dt, and of what the warm starts would do. */
static double distance_to(const struct exam *exam, const struct reference *reference,
                          const struct solution *solution, size_t *contact)
{
    const struct set *set = exam->set;
    const struct scales *scales = exam->scales;
    double furthest = 0;
    size_t worst = 0;
    for (size_t body = 0; body < set->bodies; body++) {
        double moved[MOST_VELOCITIES];
        for (size_t axis = 0; axis < set_space(set)->velocities; axis++)
            moved[axis] =
                (reals_at(solution->move[axis], body) - reference->move[body][axis]) / set_dt(set);
        /* A body that touches nothing may be the fastest by far, and is held to its own speed. */
        const double own = speed_of(set, reference->move[body], 0) / set_dt(set) +
                           speed_of(set, reference->velocity[body], 0);
        const double leeway = scales->degree[body] > 0
                                  ? 0
                                  : own * reference_tolerance(set->precision, 1) *
                                        substep_rounding(reference->sweeps);
        double distance = distance_from(exam, reference, solution, body) +
                          speed_of(set, moved, scales->arm[body]) - leeway;
        if (isnan(distance) ||
            (scales->degree[body] == 0 && is_off_alone(set, reference, solution, body)))
            distance = INFINITY;
        worst = distance > furthest ? body : worst;
        furthest = fmax(furthest, distance);
    }
    *contact = first_contact_of(set, worst);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const struct components off =
            components_sum(solution_next_start(solution, row), -1, reference->warm[row]);
        double distance = (c.ma + c.mb) * fabs(off.n) + (c.ma + c.mb) * length_of(off.t);
        distance = isnan(distance) ? INFINITY : distance;
        *contact = distance > furthest ? row : *contact;
        furthest = fmax(furthest, distance);
    }
    return furthest;
}

static bool follow_step(struct follower *follower, const struct reference_guide *guide,
                        struct reference *reference)
{
    const struct exam *exam = follower->exam;
    const struct set *set = exam->set;
    const struct view *view = &follower->view;
    follower->substeps_moved = 0;
    const bool good =
        (carom_begin_step(exam->solver, &view->bodies, &view->contacts, set_dt(set)) == CAROM_OK ||
         solver_failed(exam->solver, set, exam->failure)) &&
        (reference_solve(set, exam->settings, guide, reference) ||
         set_out_of_memory(set, exam->failure));
    carom_cancel(exam->solver);
    return good;
}

/* How far the reference itself moves under errors the size of the set's rounding. */
static bool measure_sensitivity(struct follower *follower, const struct reference_guide *guide,
                                const struct reference *reference, double *spread)
{
    const struct exam *exam = follower->exam;
    struct reference noisy = {.sweeps = 0};
    struct solution rounded = {.bodies = 0};
    size_t unused;
    const bool good =
        follow_step(follower, guide, &noisy) &&
        (solution_create(&rounded, exam->set) || set_out_of_memory(exam->set, exam->failure));
    if (good && reference_to_solution(&noisy, &rounded))
        *spread = fmax(*spread, distance_to(exam, reference, &rounded, &unused));
    solution_release(&rounded);
    reference_release(&noisy);
    return good;
}

/* Within a 2D contact's turn the kernels take its normal to be of length 1, and the reference does
 * not. Double precision shows the difference if the normals were once floats. */
static double defect_of_normals(const struct set *set)
{
    const bool shows = set->space == SPACE_2D && set->precision == PRECISION_DOUBLE;
    double largest = 0;
    for (size_t row = 0; shows && row < set->contacts; row++) {
        const double nx = set_contact_value(set, CONTACT_NX, row),
                     ny = set_contact_value(set, CONTACT_NY, row);
        largest = fmax(largest, fabs(nx * nx + ny * ny - 1));
    }
    return fmin(largest, FLT_EPSILON);
}

/* `is_chaotic` says that it failed, though rounding could explain the miss. */
static bool compare_step(const struct exam *exam, const struct solution *solution,
                         struct agreement *agreement, struct finding *finding, bool *is_chaotic)
{
    const struct set *set = exam->set;
    const double speed = largest_speed(set, exam->scales, solution), amplified_by = 16;
    const double defect = defect_of_normals(set),
                 rounding = fmax(precision_epsilon(set->precision), defect);
    const double tolerance =
        (reference_tolerance(set->precision, exam->scales->most_degree) + 4 * defect) *
        substep_rounding(exam->settings.step.substeps);
    struct follower follower = {.exam = exam};
    struct reference_guide guide = {kernels_side, &follower, .tie_speed = tolerance * speed};
    struct reference reference = {.sweeps = 0};
    bool good = prepare_follower(&follower) && follow_step(&follower, &guide, &reference);
    size_t contact = SIZE_MAX;
    double spread = 0;
    const double furthest = good ? distance_to(exam, &reference, solution, &contact) : 0;
    agreement->error = furthest == 0 || isinf(furthest) ? furthest : furthest / speed;
    agreement->tolerance = tolerance;
    finding_pass(finding);
    if (good && agreement->error > tolerance) {
        /* Both signs reach both sides of a jump, and one seed may miss the motion that grows. */
        for (uint64_t draw = 0; good && draw < 16 && furthest > amplified_by * spread; draw++) {
            guide.noise = (struct step_noise){draw % 2 ? rounding : -rounding, speed, 1 + draw / 2};
            good = measure_sensitivity(&follower, &guide, &reference, &spread);
        }
        agreement->tolerance = fmax(tolerance, fmin(amplified_by * spread / speed, MOST_ALLOWANCE));
        if (agreement->error <= agreement->tolerance)
            finding_allow(finding,
                          "the step is off by %.2g of the largest speed, where %.2g is allowed, as "
                          "one rounding alone moves the reference by %.2g",
                          agreement->error, agreement->tolerance, spread / speed);
        else
            finding_fail(
                finding, contact,
                "the step is off the reference by %.3g of the largest speed, where %.3g is allowed",
                agreement->error, agreement->tolerance);
    }
    *is_chaotic = finding->mark == MARK_FAIL && furthest <= amplified_by * spread;
    reference_release(&reference);
    solution_release(&follower.unbounced);
    return good;
}

bool check_step_agreement(const struct exam *exam, const struct solution *solution,
                          struct agreement *agreement, struct finding *finding)
{
    bool is_chaotic;
    bool good = compare_step(exam, solution, agreement, finding, &is_chaotic);
    if (!good || !is_chaotic)
        return good;
    /* Friction multiplies an error in Jn, so no answer can be told from a wrong one. */
    const struct set *set = exam->set;
    const double missed_by = agreement->error, most_friction = 0.5;
    const struct reals friction = reals_create(set->precision, set->contacts);
    struct set smoother = *set;
    struct exam retest = *exam;
    struct solution found = {.bodies = 0};
    smoother.contact[CONTACT_FRICTION] = friction;
    retest.set = &smoother;
    good = (reals_present(friction) && solution_create(&found, set)) ||
           set_out_of_memory(set, exam->failure);
    for (size_t row = 0; good && row < set->contacts; row++)
        reals_put(friction, row,
                  fmin(set_contact_value(set, CONTACT_FRICTION, row), most_friction));
    good = good && exam_solve(&retest, &found) &&
           compare_step(&retest, &found, agreement, finding, &is_chaotic);
    if (good && finding->mark == MARK_PASS)
        finding_allow(
            finding,
            "the step is off by %.2g of the largest speed, as far as rounding moves the "
            "reference itself, so it was compared with friction cut to %g, and is then off by %.2g",
            missed_by, most_friction, agreement->error);
    solution_release(&found);
    free(reals_data(friction));
    return good;
}

#include "agreement.h"

#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>

bool exam_solve(const struct exam *exam, const struct solution *solution)
{
    const struct solver_under_test *other = &exam->other;
    if (other->solve)
        return other->solve(other->context, exam->set, exam->settings, solution, exam->failure);
    return solve_set(exam->solver, exam->set, exam->settings, exam->variant, solution, NULL,
                     exam->failure);
}

struct contact_terms kernels_terms(const struct exam *exam, size_t row,
                                   double (*v)[MOST_VELOCITIES])
{
    const struct set *set = exam->set;
    const uint32_t sides[] = {0, 1};
    double values[BODY_COLUMNS][2];
    struct set two = {.space = set->space, .bodies = 2, .contacts = set->contacts};
    memcpy(two.contact, set->contact, sizeof two.contact);
    for (size_t k = 0; k < BODY_COLUMNS; k++) {
        values[k][0] = set_body_value(set, k, set->a[row]);
        values[k][1] = set_body_value(set, k, set->b[row]);
        two.body[k].doubles = reals_present(set->body[k]) ? values[k] : NULL;
    }
    for (size_t k = 0; v && k < 2 * set_space(set)->velocities; k++)
        values[set_space(set)->velocity[k / 2]][k % 2] = v[k % 2][k / 2];
    struct view view;
    view_open(&view, &two, &(struct solution){.bodies = 0}, false);
    view.contacts.a = (carom_column)CAROM_SHARED(sides);
    view.contacts.b = (carom_column)CAROM_SHARED(sides + 1);
    return contact_terms(&view.bodies, &view.contacts, row,
                         set_round(set, exam->settings.bounce_below));
}

double distance_from(const struct exam *exam, const struct reference *reference,
                     const struct solution *solution, size_t body)
{
    double difference[MOST_VELOCITIES] = {0};
    for (size_t axis = 0; axis < set_space(exam->set)->velocities; axis++)
        difference[axis] =
            reals_at(solution->velocity[axis], body) - reference->velocity[body][axis];
    const double distance = speed_of(exam->set, difference, exam->scales->arm[body]);
    return isnan(distance) ? INFINITY : exam->scales->degree[body] > 0 ? distance : 0;
}

/* A solver's impulses after each sweep give the state in which it met every contact. The reference
 * goes through the same states, so no error builds up, however much the set amplifies rounding. */
struct replay {
    const struct exam *exam;
    int sweeps;             /* that the solver has made */
    struct solution solved; /* by those, up to the end of the present sweep */
    double speed;           /* the largest in that */
    double *rounding;       /* how far each body's velocity in the solver may be from ours */
    double needed;          /* the largest error in a speed that an update has called for */
    size_t spare_updates;   /* that may still call for more than MOST_ALLOWANCE */
    struct finding *finding;
    bool good;
};

static bool kernels_bounce(void *context, enum tie tie, int substep, size_t row)
{
    const struct replay *self = context;
    (void)tie, (void)substep;
    return kernels_terms(self->exam, row, NULL).bounces;
}

static bool solve_guided(struct replay *self, struct reference_guide guide,
                         struct reference *reference)
{
    const struct exam *exam = self->exam;
    struct settings settings = exam->settings;
    settings.bounce_below = set_round(exam->set, settings.bounce_below);
    guide.holds = kernels_bounce;
    guide.context = self;
    guide.input_order = exam->input_order;
    return reference_solve(exam->set, settings, &guide, reference) ||
           set_out_of_memory(exam->set, exam->failure);
}

bool agreement_reference(const struct exam *exam, struct reference *reference)
{
    return solve_guided(&(struct replay){.exam = exam}, (struct reference_guide){0}, reference);
}

static void solve_up_to(struct replay *self, int sweeps)
{
    struct exam exam = *self->exam;
    exam.settings.sweeps = self->sweeps = sweeps;
    self->good = exam_solve(&exam, &self->solved);
    self->speed = fmax(self->speed, largest_speed(exam.set, exam.scales, &self->solved));
}

/* Applying an impulse of that size rounds both bodies' velocities. */
static void add_rounding(const struct replay *self, const struct reference_contact *c,
                         const double *a, const double *b, double impulse)
{
    const struct set *set = self->exam->set;
    for (size_t side = 0; side < 2; side++) {
        const size_t body = side ? c->b : c->a;
        const double arm = self->exam->scales->arm[body],
                     mobility = (side ? c->mb : c->ma) +
                                largest_inverse_inertia(set, body) * c->arm[side] * arm;
        if (mobility > 0)
            self->rounding[body] +=
                one_rounding(set, speed_of(set, side ? b : a, arm) + mobility * impulse);
    }
}

/* Whether the change lies among the law's, for speeds within `error` of u along each axis. Under
 * high friction those may lie far apart, and in a grazing jam at any distance. */
static bool law_allows(const struct reference_contact *c, struct components j, struct components u,
                       struct components change, double error)
{
    const unsigned dimensions = (unsigned)c->law->space->dimensions, every_part = 15;
    unsigned above = 0, below = 0; /* the parts of the change that the law has reached */
    double tangents[2][MOST_AXES] = {{0}};
    c->law->tangents(c, tangents);
    for (unsigned corner = 0; corner <= 1u << dimensions; corner++) {
        const double size = corner > 0 ? error : 0; /* u itself comes first, and is mostly enough */
        struct components moved = u;
        moved.n += corner & 1 ? size : -size;
        for (size_t k = 0; k < MOST_AXES; k++)
            moved.t[k] += (corner & 2 ? size : -size) * tangents[0][k] +
                          (corner & 4 ? size : -size) * tangents[1][k];
        const struct components off = components_sum(c->law->update(c, j, moved), -1, change);
        for (unsigned part = 0; part <= MOST_AXES; part++) {
            const double speed = part == 0 ? c->kn * off.n : c->kt * off.t[part - 1];
            above |= (unsigned)(speed >= -error) << part;
            below |= (unsigned)(speed <= error) << part;
        }
        if ((above & below) == every_part)
            return true;
    }
    return false;
}

/* A grazing jam can take an impulse whose last bit is worth more than all the speeds. */
static void note_error(struct replay *self, size_t row, double error)
{
    self->needed = fmax(self->needed, error);
    if (error > MOST_ALLOWANCE * self->speed && self->spare_updates-- == 0)
        finding_fail(
            self->finding, row,
            "over one update in 100 is off by more than %g of the largest speed; if rounding "
            "under a heavy load is the cause, try --precision double",
            MOST_ALLOWANCE);
}

static void check_update(struct replay *self, const struct reference_contact *c, size_t row,
                         struct components j, struct components u, struct components change,
                         double terms)
{
    const struct set *set = self->exam->set;
    const double allowed = self->rounding[c->a] + self->rounding[c->b] +
                           (double)(4 + local_summands(set, row)) * one_rounding(set, terms);
    double error = fmin(one_rounding(set, self->speed), allowed);
    bool holds;
    while (!(holds = law_allows(c, j, u, change, error)) && error < allowed)
        error = fmin(2 * error, allowed);
    if (holds && isfinite(terms)) {
        note_error(self, row, error);
        return;
    }
    const struct components off = components_sum(c->law->update(c, j, u), -1, change);
    finding_fail(self->finding, row,
                 "in sweep %d its update is off the law's by %.3g, and rounding explains %.3g",
                 self->sweeps, fmax(c->kn * fabs(off.n), c->kt * length_of(off.t)), allowed);
}

static struct components follow(void *context, const struct reference *state,
                                const struct reference_contact *c, size_t row, struct components u)
{
    struct replay *self = context;
    if (self->good && self->finding->mark == MARK_PASS && self->sweeps == state->sweeps)
        solve_up_to(self, state->sweeps + 1);
    if (!self->good || self->finding->mark != MARK_PASS)
        return (struct components){0};
    const struct components j = state->impulse[row], next = solution_impulse(&self->solved, row),
                            change = components_sum(next, -1, j);
    const double impulse = reference_size(j) + reference_size(next);
    check_update(
        self, c, row, j, u, change,
        c->law->term_size(c, state->velocity[c->a], state->velocity[c->b]) +
            reference_yield(self->exam->set, c, (struct impulses){.own = state->impulse}).terms +
            reference_size(u) + (c->kn + c->kt) * impulse);
    add_rounding(self, c, state->velocity[c->a], state->velocity[c->b], impulse);
    return change;
}

/* The kick and the warm start round too. */
static void round_the_start(const struct replay *self)
{
    const struct set *set = self->exam->set;
    double v[2][MOST_VELOCITIES];
    for (size_t k = 0; k < 2 * set->bodies; k++) {
        reference_initial(set, k / 2, k % 2, v[0]);
        self->rounding[k / 2] +=
            one_rounding(set, speed_of(set, v[0], self->exam->scales->arm[k / 2]));
    }
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        reference_initial(set, c.a, true, v[0]);
        reference_initial(set, c.b, true, v[1]);
        add_rounding(self, &c, v[0], v[1], reference_size(reference_warm_start(set, &c, row)));
    }
}

bool check_each_update(const struct exam *exam, int skipped, double *needed,
                       struct finding *finding)
{
    const struct set *set = exam->set;
    const size_t updates = set->contacts * (size_t)(set_sweeps(set, exam->settings) - skipped);
    struct replay self = {exam, .spare_updates = updates / 100 + 1, .finding = finding,
                          .rounding = calloc(set->bodies + 1, sizeof *self.rounding)};
    const struct reference_guide guide = {
        .update = follow, .skipped = skipped, .result = &self.solved};
    struct reference state = {.sweeps = 0};
    finding_pass(finding);
    self.good = (self.rounding && solution_create(&self.solved, set)) ||
                set_out_of_memory(set, exam->failure);
    if (self.good)
        round_the_start(&self);
    if (self.good && skipped > 0)
        solve_up_to(&self, skipped);
    if (self.good && !solve_guided(&self, guide, &state))
        self.good = false;
    for (size_t body = 0; self.good && body < set->bodies && finding->mark == MARK_PASS; body++) {
        const double off = distance_from(exam, &state, &self.solved, body),
                     allowed = 4 * self.rounding[body];
        if (!(isfinite(off) && off <= allowed))
            finding_fail(
                finding, first_contact_of(set, body),
                "body %zu is off what the updates make by %.3g, and rounding explains %.3g", body,
                off, allowed);
    }
    *needed = self.needed / self.speed;
    reference_release(&state);
    solution_release(&self.solved);
    free(self.rounding);
    return self.good;
}

/* Where a solution is furthest from the reference, as a speed. */
struct furthest {
    double distance;
    const char *what;
    size_t row, contact;
};

static struct furthest find_furthest(const struct exam *exam, const struct reference *reference,
                                     const struct solution *solution)
{
    const struct set *set = exam->set;
    struct furthest found = {.what = "body"};
    for (size_t body = 0; body < set->bodies; body++) {
        const double distance = distance_from(exam, reference, solution, body);
        if (distance > found.distance)
            found = (struct furthest){distance, "body", body, 0};
    }
    found.contact = first_contact_of(set, found.row);
    /* No body need show such a contact's impulse. */
    for (size_t row = 0; set_yields(set) && row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const double distance = yield_speed(
            set, &c, components_sum(solution_impulse(solution, row), -1, reference->impulse[row]));
        if (distance > found.distance)
            found = (struct furthest){distance, "contact", row, row};
    }
    return found;
}

bool check_agreement(const struct exam *exam, const struct reference *reference,
                     const struct solution *solution, struct agreement *agreement,
                     struct finding *finding)
{
    const struct set *set = exam->set;
    const double speed = largest_speed(set, exam->scales, solution);
    const struct furthest worst = find_furthest(exam, reference, solution);
    const double furthest = worst.distance;
    agreement->error = furthest == 0 || isinf(furthest) ? furthest : furthest / speed;
    agreement->tolerance = reference_tolerance(set->precision, exam->scales->most_degree);
    finding_pass(finding);
    if (agreement->error <= agreement->tolerance)
        return true;

    const bool by_the_law = reference_solves_outright(set);
    double needed = 0;
    if (isinf(furthest))
        finding_fail(finding, worst.contact, "%s %zu has no finite velocity", worst.what,
                     worst.row);
    else if (by_the_law)
        check_each_contact(set, exam->settings.bounce_below, solution, agreement->tolerance,
                           finding);
    else if (!check_each_update(exam, 0, &needed, finding))
        return false;

    if (finding->mark == MARK_FAIL)
        append(finding->text, sizeof finding->text,
               "; %s %zu is off the reference by %.3g of the largest speed, where %.3g is allowed",
               worst.what, worst.row, agreement->error, agreement->tolerance);
    else if (by_the_law)
        finding_allow(
            finding,
            "the velocities are off by %.2g of the largest speed, but a general pair in 3D "
            "may have several solutions, and each obeys the law to %.2g of its own speeds",
            agreement->error, agreement->tolerance);
    else
        finding_allow(finding,
                      "the solve is off by %.2g of the largest speed, but only through rounding: "
                      "every update is the law's, for speeds within %.2g of the largest",
                      agreement->error, needed);
    return true;
}

#include "judgement.h"

#include "suite/util/text.h"
#include "suite/util/vector_3d.h"
#include "suite/verify/reference_contact.h"

#include <float.h>
#include <math.h>

#define WRONG(...) REFUSE(given, SUBJECT_WRONG, __VA_ARGS__)

/* Sums and extremes over the contacts, with u the velocity that the law holds to 0 and q the same
 * before any impulse. */
struct energy_account {
    /* J.(q + u)/2: the change of kinetic energy, less what bounces, biases and moving walls may put
     * in. It is never above 0 for a solution. */
    double done, rounding;
    double alone; /* what the contacts would take out if each were by itself, with no friction */
    double approach_before, approach_after;
};

static struct energy_account measure_work(const struct set *set, double bounce_below,
                                          const struct solution *solution, double epsilon)
{
    struct energy_account work = {.done = 0};
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
        const struct contact_velocity after = reference_after(set, &c, solution);
        const struct components w = bounce.offset[bounce.bounces], q = reference_free(set, &c, w),
                                u = components_sum(after.g, 1, w),
                                j = solution_impulse(solution, row);
        const double rounding = 16 * epsilon * (after.terms + bounce.term_size);
        work.done += components_dot(j, components_sum(q, 1, u)) / 2;
        work.rounding += (fabs(j.n) + length_of(j.t)) * rounding;
        if (c.locked)
            continue;
        work.alone += q.n < -rounding ? q.n * q.n / (2 * c.kn) : 0;
        work.approach_before = fmax(work.approach_before, -q.n);
        work.approach_after = fmax(work.approach_after, -u.n);
    }
    return work;
}

/* One step of Jacobi's method, damped by the most contacts on a body, is sure to take out `alone`
 * over that count. A hundredth of that is asked for. */
static bool judge_work(struct handover *given, struct energy_account work)
{
    const double least = work.alone / (100 * fmax(given->scales.most_degree, 1));
    if (!(work.done <= work.rounding))
        return WRONG("it gains energy: %.3g more than the contacts can give", work.done);
    return work.done <= work.rounding - least ||
           WRONG("it does no work: the contacts take out %.3g of energy, and any solver takes over "
                 "%.3g",
                 fabs(work.done), least);
}

static bool judge_cone_and_balance(struct handover *given, int sweeps, struct answer *answer)
{
    const struct recast *own = &given->recast;
    check_cone(&own->set, &own->solution, &answer->cone);
    if (!check_balance(&own->set, &given->scales, (struct drift){sweeps, INFINITY}, &own->solution,
                       &answer->balance))
        return set_out_of_memory(&own->set, &given->why);
    if (answer->cone.mark == MARK_FAIL)
        return WRONG("cone: contact %zu: %s", answer->cone.contact, answer->cone.text);
    return answer->balance.mark != MARK_FAIL || WRONG("balance: %s", answer->balance.text);
}

/* A bad warm start puts energy in, which is no fault of the solver's. */
static bool allow_for_warm_start(struct handover *given, const struct answer *answer,
                                 struct energy_account *work)
{
    const struct set *set = &given->recast.set;
    const size_t impulses = set_space(set)->impulses;
    struct solution start;
    bool good = solution_create(&start, set) || set_out_of_memory(set, &given->why),
         unchanged = true;
    for (size_t k = 0; good && k < impulses * set->contacts; k++) {
        const size_t axis = k % impulses, row = k / impulses;
        const double warm = set_contact_value(set, set_space(set)->impulse[axis], row);
        reals_put(start.impulse[axis], row, warm);
        unchanged &= warm == reals_at(given->recast.solution.impulse[axis], row);
    }
    good = good && velocities_from_impulses(set, &start, &given->why);
    if (good)
        work->done -= fmax(measure_work(set, given->settings.bounce_below, &start, 0).done, 0);
    solution_release(&start);
    /* Under a heavy load, a small residual may be too small to change an impulse. */
    if (good && unchanged && answer->relative_residual > 1e-3 && work->alone > 0)
        return WRONG("it does no work: its impulses are those that it was given");
    return good;
}

bool judge_impulses(struct handover *given, int sweeps, struct answer *answer)
{
    const struct set *set = &given->recast.set;
    const struct solution *solution = &given->recast.solution;
    struct settings settings = given->settings;
    settings.sweeps = sweeps;
    struct energy_account work =
        measure_work(set, settings.bounce_below, solution, precision_epsilon(set->precision));
    return judge_answer(set, settings, solution, answer, &given->why) &&
           judge_cone_and_balance(given, sweeps, answer) &&
           (!reals_present(set->contact[CONTACT_JN]) ||
            allow_for_warm_start(given, answer, &work)) &&
           judge_work(given, work) &&
           (procedure_of(set)->converges || answer->of_residual.mark != MARK_FAIL ||
            WRONG("one sweep must solve pairs, but at contact %zu %s", answer->worst_contact,
                  answer->of_residual.text));
}

/* ---- Against Carom's answer ---- */

/* With no kernel, the library chooses. */
static bool solve_as_carom(struct handover *given, const struct kernel *kernel,
                           struct solution *ours)
{
    const struct set *set = &given->recast.set;
    return (solution_create(ours, set) || set_out_of_memory(set, &given->why)) &&
           solve_set(given->fixture->solver, set, given->settings,
                     (struct variant){.kernel = kernel, .threads = 1}, ours, NULL, &given->why);
}

static bool is_written(struct reals column, size_t rows)
{
    bool any = false;
    for (size_t row = 0; !any && row < rows; row++)
        any = reals_at(column, row) != 0;
    return any;
}

/* The distance between two answers' velocities, weighted by mass, as a share of the distance from
 * ours to those with no contacts at all. Or the same of their movements over dt, which a plug-in
 * need not write. */
static double deviation_from(const struct solution *ours, const struct recast *given,
                             bool of_movements)
{
    const struct set *set = &given->set;
    const size_t velocities = set_space(set)->velocities;
    const struct reals *own = of_movements ? ours->move : ours->velocity,
                       *its = of_movements ? given->solution.move : given->solution.velocity;
    double weight[MOST_VELOCITIES];
    for (size_t axis = 0; axis < velocities; axis++)
        weight[axis] = of_movements ? is_written(its[axis], set->bodies) / set_dt(set) : 1;
    double its_distance = 0, free_distance = 0, size = 0; /* squared */
    for (size_t body = 0; body < set->bodies; body++) {
        double v[MOST_VELOCITIES], off[MOST_VELOCITIES], unhindered[MOST_VELOCITIES];
        reference_motion(set, ours->velocity, body, v);
        reference_initial(set, body, true, unhindered);
        for (size_t axis = 0; axis < velocities; axis++) {
            off[axis] = weight[axis] * (reals_at(its[axis], body) - reals_at(own[axis], body));
            unhindered[axis] -= v[axis];
        }
        its_distance += reference_energy(set, body, off);
        free_distance += reference_energy(set, body, unhindered);
        size += reference_energy(set, body, v);
    }
    return sqrt(its_distance / (free_distance + 1e-10 * size + DBL_MIN));
}

/* Of any body in either answer, and of leaving the deepest overlap within the step. */
static double fastest_in_step(const struct recast *given, const struct solution *ours,
                              const struct scales *scales)
{
    const struct set *set = &given->set;
    const double dt = set_dt(set);
    double fastest = 0;
    for (size_t body = 0; body < set->bodies; body++) {
        double v[5][MOST_VELOCITIES];
        reference_initial(set, body, false, v[0]);
        reference_initial(set, body, true, v[1]);
        reference_motion(set, given->solution.velocity, body, v[2]);
        reference_motion(set, ours->velocity, body, v[3]);
        reference_motion(set, ours->move, body, v[4]);
        for (size_t k = 0; k < COUNT_OF(v); k++)
            fastest = fmax(fastest, speed_of(set, v[k], scales->arm[body]) / (k == 4 ? dt : 1));
    }
    for (size_t row = 0; row < set->contacts; row++)
        fastest = fmax(fastest, -set_contact_value(set, CONTACT_SEPARATION, row) / dt);
    return fastest;
}

/* Solvers differ in their movements and warm starts, but not by more than a few times the speeds.
 */
static bool judge_other_outputs(struct handover *given, const struct solution *ours)
{
    const struct set *set = &given->recast.set;
    const struct solution *its = &given->recast.solution;
    const double few = 4, fastest = fastest_in_step(&given->recast, ours, &given->scales),
                 farthest = few * fastest * set_dt(set);
    for (size_t body = 0; body < set->bodies; body++) {
        double move[MOST_VELOCITIES];
        reference_motion(set, its->move, body, move);
        const double distance = speed_of(set, move, given->scales.arm[body]);
        if (!(distance <= farthest))
            return WRONG("it moves body %zu by %.3g, where the step's speeds explain at most %.3g",
                         body, distance, farthest);
    }
    for (size_t row = 0; row < set->contacts; row++) {
        const double warm = reals_at(its->warm[0], row), total = reals_at(its->impulse[0], row),
                     excess = warm - few * (total + reals_at(ours->warm[0], row));
        if (reference_contact(set, row).kn * excess > few * fastest)
            return WRONG("its warm start at contact %zu is %.3g, where the whole step's Jn is %.3g",
                         row, warm, total);
    }
    return true;
}

bool judge_step(struct handover *given, struct answer *answer, double *deviation)
{
    const double most = 0.9;
    struct solution ours;
    bool good = solve_as_carom(given, NULL, &ours);
    *deviation = good ? deviation_from(&ours, &given->recast, false) : 0;
    good = good && judge_other_outputs(given, &ours);
    solution_release(&ours);
    return good && judge_cone_and_balance(given, given->settings.step.substeps, answer) &&
           (*deviation <= most ||
            WRONG("its velocities are %.3g times as far from Carom's as with no contacts at "
                  "all; the most is %g",
                  *deviation, most));
}

bool judge_impacts(struct handover *given)
{
    /* A solver's first sub-step may move the bodies before it has stopped them. */
    static const double most[] = {0.05, 0.25};
    const struct set *set = &given->recast.set;
    struct solution ours;
    /* The set is tiny, and a small build may have double precision in `scalar` alone. */
    bool good = solve_as_carom(given, kernel_table[0], &ours);
    for (int moves = 0; good && moves <= procedure_of(set)->moves; moves++) {
        const double deviation = deviation_from(&ours, &given->recast, moves);
        good =
            deviation <= most[moves] ||
            WRONG(
                "after %d %ss, its %s are off by %.3g%% of what the contacts do; the most is %g%%",
                set_sweeps(set, given->settings), procedure_of(set)->sweep_name,
                moves ? "movements" : "velocities", 100 * deviation, 100 * most[moves]);
    }
    solution_release(&ours);
    return good;
}

/* ---- Engines ---- */

static double half_height(const struct handover *given, size_t body)
{
    return carom_plugin_get(given->shapes.radius, body) +
           carom_plugin_get(given->shapes.height, body) / 2;
}

/* An engine may compute in single precision, and may push a little out of overlap. */
bool judge_velocities(struct handover *given, struct answer *answer)
{
    const struct set *set = &given->recast.set;
    const struct solution *solution = &given->recast.solution;
    struct energy_account work = measure_work(set, INFINITY, solution, FLT_EPSILON);
    for (size_t body = 0; body < set->bodies; body++) {
        const double radius = half_height(given, body);
        const double push[MOST_VELOCITIES] = {1e-3 * radius};
        double before[MOST_VELOCITIES], after[MOST_VELOCITIES];
        reference_initial(set, body, false, before);
        reference_motion(set, solution->velocity, body, after);
        const double energy = reference_energy(set, body, before);
        work.done += reference_energy(set, body, after) - energy;
        work.rounding += 4 * FLT_EPSILON * energy + reference_energy(set, body, push);
    }
    *answer = (struct answer){.residual = work.approach_after, .scale = work.approach_before};
    answer->relative_residual = relative_residual(answer->residual, answer->scale);
    return judge_work(given, work);
}

static double move_along(const struct handover *given, const struct set *start,
                         enum shape_column axis, size_t body)
{
    return given->moved[axis] ? given->moved[axis][body] - start->shape[axis][body] : 0;
}

bool judge_scene(struct handover *given, const struct scene *scene)
{
    const struct set *start = &scene->start;
    const carom_plugin_shapes *shapes = &given->shapes;
    const struct vector gravity = {shapes->gravity_x, shapes->gravity_y, shapes->gravity_z};
    const double g = norm(gravity), time = set_dt(start) * (double)scene->steps;
    double gained = 0, allowed = 0, fastest = 0, farthest = 0, driven = 0;
    bool moved = false, held = false;
    for (size_t body = 0; body < start->bodies; body++) {
        double v[MOST_VELOCITIES];
        reference_initial(start, body, false, v);
        if (is_driven_wall(&given->given, body))
            driven =
                fmax(driven, speed_of(start, v, set_shape_value(start, SHAPE_LENGTH, body) / 2));
    }
    for (size_t body = 0; body < start->bodies; body++) {
        if (set_is_fixed(start, body))
            continue;
        double before[MOST_VELOCITIES], after[MOST_VELOCITIES];
        reference_initial(start, body, false, before);
        reference_motion(start, given->recast.solution.velocity, body, after);
        const struct vector move = {move_along(given, start, SHAPE_X, body),
                                    move_along(given, start, SHAPE_Y, body),
                                    move_along(given, start, SHAPE_Z, body)};
        const double mass = 1 / set_body_value(start, BODY_INV_MASS, body),
                     radius = half_height(given, body), fall = dot(gravity, move);
        gained += reference_energy(start, body, after) - reference_energy(start, body, before) -
                  mass * fall;
        /* For pushing out of overlap, and for a wall that lifts it, and throws it. */
        allowed += mass * (g * (radius + driven * time) + 2 * driven * driven);
        fastest =
            fmax(fastest, fmax(speed_of(start, before, radius), speed_of(start, after, radius)));
        farthest = fmax(farthest, norm(move) - 4 * radius);
        moved |= norm(move) > 0;
        held |= fall <= g * fmax(radius, g * time * time / 4);
    }
    if (!moved && g > 0)
        return WRONG("it does no work: after %zu steps no body has moved", scene->steps);
    if (!held)
        return WRONG("it does no work: after %zu steps every body is falling freely", scene->steps);
    if (!(gained <= allowed))
        return WRONG("it gains energy: %.3g in %zu steps", gained, scene->steps);
    return farthest <= 4 * (fastest + g * time / 2) * time ||
           WRONG("it moves a body by %.3g in %zu steps, which no speed explains", farthest,
                 scene->steps);
}

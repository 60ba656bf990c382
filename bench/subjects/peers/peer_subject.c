/* A peer as a subject. Its answers are its own, so all that is checked is that it solves the
 * same scene: it must find about as many touching pairs as the set has. In a step its
 * quality is measured instead. */
#include "peer_subject.h"

#include "suite/util/progress.h"

#include <float.h>
#include <math.h>

/* Past this a peer's collision detection takes minutes and gigabytes. */
enum { MOST_PEER_CONTACTS = 2000000, MOST_TINY_BODIES = 1000 };

static bool has_shapes_for_peers(const struct set *set)
{
    bool good = set->outline != OUTLINE_NONE;
    for (size_t k = 0; good && k < set->bodies; k++)
        good = set_is_fixed(set, k) ||
               (set_body_value(set, BODY_INV_MASS, k) > 0 &&
                set_body_value(set, BODY_INV_INERTIA, k) > 0 && set->shape[SHAPE_RADIUS][k] > 0 &&
                (set->outline == OUTLINE_BOXES || set_shape_value(set, SHAPE_LENGTH, k) == 0));
    return good;
}

/* Hundreds of tiny bodies fit within a peer's margin, or round to one place if they are far from
 * the origin, and it would test them all in pairs. */
static bool has_too_many_tiny_bodies(const struct set *set, const struct peer *peer)
{
    size_t tiny = 0;
    for (size_t k = 0; k < set->bodies && peer->margin > 0; k++) {
        const struct peer_body body = peer_body_at(set, k);
        const double rounding = FLT_EPSILON * fmax(fabs(body.x), fabs(body.y));
        tiny += body.mass > 0 && body.radius < fmax(peer->margin / 10, rounding);
    }
    return tiny > MOST_TINY_BODIES;
}

/* The engines stop the process for a number that overflows, even once it is squared. */
static bool fits_in_single_precision(const struct set *set)
{
    const double most = 1e18;
    bool fits = true;
    for (size_t k = 0; fits && k < set->bodies; k++) {
        const struct peer_body body = peer_body_at(set, k);
        fits = fmax(fabs(body.x), fabs(body.y)) + body.half_length + body.radius < most &&
               fmax(body.mass, body.inertia) < most * most;
    }
    return fits;
}

static bool take_steps(void *engine, struct set *now, size_t steps, struct failure *failure)
{
    (void)failure;
    const struct subject *self = engine;
    const struct peer *peer = self->description;
    for (size_t k = 0; k < steps; k++) {
        progress_show(peer->name, k, steps);
        peer->time_step(self->state);
    }
    for (size_t k = 0; k < now->bodies; k++) {
        struct peer_body body;
        peer->read_body(self->state, k, &body);
        now->shape[SHAPE_X][k] = body.x;
        now->shape[SHAPE_Y][k] = body.y;
        now->shape[SHAPE_ANGLE][k] = body.angle;
        reals_put(now->body[BODY_VX], k, body.vx);
        reals_put(now->body[BODY_VY], k, body.vy);
        reals_put(now->body[BODY_OMEGA], k, body.omega);
    }
    return true;
}

/* Its time has our divisor, so that the ratio of two rows is that of their steps. */
static enum readiness run_its_scene(struct subject *self, const struct fixture *fixture,
                                    struct failure *failure)
{
    const struct set *start = &fixture->problem.scene->start;
    struct set own = {.precision = start->precision}, now = *start;
    bool good = set_reserve_bodies(&own, start->bodies,
                                   COLUMN(SHAPE_X) | COLUMN(SHAPE_Y) | COLUMN(SHAPE_ANGLE),
                                   COLUMN(BODY_VX) | COLUMN(BODY_VY) | COLUMN(BODY_OMEGA)) ||
                FAIL(failure, "out of memory");
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        now.shape[k] = own.shape[k] ? own.shape[k] : start->shape[k];
    for (size_t k = 0; k < VELOCITIES; k++)
        now.body[k] = own.body[k];
    good = good &&
           scene_judge(fixture->problem.scene, take_steps, self, &now, &self->quality, failure);
    set_release(&own);
    self->units = (double)fixture->problem.set->contacts;
    self->touching = ((const struct peer *)self->description)->touching(self->state);
    return good ? SUBJECT_READY : SUBJECT_SKIPPED;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const struct peer *peer = self->description;
    const struct set *set =
        fixture->problem.scene ? &fixture->problem.scene->start : fixture->problem.set;
    const double pairs = (double)set->contacts / (set->outline == OUTLINE_BOXES ? 2 : 1);
    if (!has_shapes_for_peers(set)) {
        failure_write(
            failure,
            "peers find their own contacts, and this set is not a packing of discs or boxes");
    } else if (set->contacts > MOST_PEER_CONTACTS) {
        failure_write(failure, "peers are timed on up to %d contacts", MOST_PEER_CONTACTS);
    } else if (!fits_in_single_precision(set)) {
        failure_write(failure, "a body is too large, or too far from the origin, for a peer");
    } else if (isinf(peer_friction(set))) {
        failure_write(failure, "a peer takes no infinite friction, which it would multiply by 0");
    } else if (has_too_many_tiny_bodies(set, peer)) {
        failure_write(
            failure,
            "over %d bodies are too small for it, with a radius under %g or under the "
            "rounding of their position; use a smaller unit of length, or a nearer origin",
            MOST_TINY_BODIES, peer->margin / 10);
    } else if (!(self->state = peer->create(set, self->variant.threads))) {
        failure_write(failure, "it could not build the scene");
    } else if (fixture->problem.scene) {
        return run_its_scene(self, fixture, failure);
    } else {
        peer->time_sweeps(self->state, 1);
        self->touching = peer->touching(self->state);
        self->units = (double)self->touching;
        if (self->units >= 0.8 * pairs && self->units <= 1.25 * pairs)
            return SUBJECT_READY;
        failure_write(failure, "it finds %.0f touching pairs where the set has %.0f", self->units,
                      pairs);
    }
    return SUBJECT_SKIPPED;
}

/* A scene goes on from where it was, for an engine's warm start cannot be put back. */
static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    const struct peer *peer = self->description;
    return stage == TIMED_STEP ? peer->time_step(self->state)
                               : peer->time_sweeps(self->state, fixture->problem.settings.sweeps);
}

static void release(struct subject *self)
{
    if (self->state)
        ((const struct peer *)self->description)->destroy(self->state);
}

struct subject peer_subject(const struct peer *peer, const struct set *set, int threads)
{
    static const struct subject_ops ops = {prepare, activate_alone, time_stage, release};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_PEER,
                              .stages = !set_is_step(set) ? STAGE_BIT(TIMED_SWEEP)
                                        : peer->time_step ? STAGE_BIT(TIMED_STEP)
                                                          : 0,
                              .variant.threads = threads,
                              .description = peer};
    subject_set_name(&subject, peer->name, peer->order);
    return subject;
}

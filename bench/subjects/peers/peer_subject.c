/* A peer as a subject. Its answers are its own, so all that is checked is that it solves the
 * same scene: it must find about as many touching pairs as the set has. */
#include "peer_subject.h"

/* Past this a peer's collision detection takes minutes and gigabytes. */
enum { MOST_PEER_CONTACTS = 2000000 };

static bool has_shapes_for_peers(const struct set *set)
{
    bool good = set->outline != OUTLINE_NONE;
    for (size_t k = 0; good && k < set->bodies; k++)
        good = set_is_fixed(set, k) ||
               (set->body[BODY_INV_MASS][k] > 0 && set->body[BODY_INV_INERTIA][k] > 0 &&
                set->shape[SHAPE_RADIUS][k] > 0 &&
                (set->outline == OUTLINE_BOXES || set_shape_value(set, SHAPE_LENGTH, k) == 0));
    return good;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const struct peer *peer = self->description;
    const struct set *set = fixture->set;
    const double pairs = (double)set->contacts / (set->outline == OUTLINE_BOXES ? 2 : 1);
    if (!has_shapes_for_peers(set)) {
        failure_write(
            failure,
            "peers find their own contacts, and this set is not a packing of discs or boxes");
    } else if (set->contacts > MOST_PEER_CONTACTS) {
        failure_write(failure, "peers are timed on up to %d contacts", MOST_PEER_CONTACTS);
    } else if (!(self->state = peer->create(set, self->variant.threads))) {
        failure_write(failure, "it could not build the scene");
    } else {
        peer->time_sweeps(self->state, 1);
        self->units = (double)peer->touching(self->state);
        if (self->units >= 0.8 * pairs && self->units <= 1.25 * pairs)
            return SUBJECT_READY;
        failure_write(failure, "it finds %.0f touching pairs where the set has %.0f", self->units,
                      pairs);
    }
    return SUBJECT_SKIPPED;
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    return ((const struct peer *)self->description)
        ->time_sweeps(self->state, fixture->settings.sweeps);
}

static void release(struct subject *self)
{
    if (self->state)
        ((const struct peer *)self->description)->destroy(self->state);
}

struct subject peer_subject(const struct peer *peer, int threads)
{
    static const struct subject_ops ops = {prepare, NULL, time_stage, release};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_PEER,
                              .stages = STAGE_BIT(TIMED_SWEEP),
                              .variant.threads = threads,
                              .description = peer};
    subject_set_name(&subject, peer->name, peer->order);
    return subject;
}

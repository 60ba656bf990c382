#include "reference_limits.h"

struct limited_part reference_part(const struct set *set, size_t body, bool spins)
{
    const struct space *space = set_space(set);
    struct limited_part part = {.first = spins ? space->dimensions : 0,
                                .count = spins ? space->spins : space->dimensions};
    if (!set_is_fixed(set, body)) {
        part.damping =
            set_body_value(set, spins ? BODY_ANGULAR_DAMPING : BODY_LINEAR_DAMPING, body);
        part.cap = set_body_value(set, spins ? BODY_MAX_SPIN : BODY_MAX_SPEED, body);
    }
    return part;
}

double length_of_part(struct limited_part part, const double *v)
{
    double vector[MOST_AXES] = {0};
    memcpy(vector, v + part.first, part.count * sizeof *v);
    return length_of(vector);
}

void reference_lock(const struct set *set, size_t body, double *v)
{
    for (size_t axis = 0; reals_present(set->body[BODY_LOCKS]) && axis < set_space(set)->velocities;
         axis++)
        v[axis] = reference_is_locked(set, body, axis) ? 0 : v[axis];
}

void reference_damp(const struct set *set, size_t body, double h, double *v)
{
    for (int spins = 0; spins < 2; spins++) {
        if (!reals_present(set->body[spins ? BODY_ANGULAR_DAMPING : BODY_LINEAR_DAMPING]))
            continue;
        const struct limited_part part = reference_part(set, body, spins);
        for (size_t k = 0; k < part.count; k++)
            v[part.first + k] /= 1 + h * part.damping;
    }
}

void reference_lock_and_cap(const struct set *set, size_t body, double *v)
{
    reference_lock(set, body, v);
    for (int spins = 0; spins < 2; spins++) {
        const struct limited_part part = reference_part(set, body, spins);
        const double length = part.cap > 0 ? length_of_part(part, v) : 0;
        for (size_t k = 0; length > part.cap && k < part.count; k++)
            v[part.first + k] *= part.cap / length;
    }
}

void reference_start_of_step(const struct set *set, size_t body, double h, bool kicked, double *v)
{
    reference_initial(set, body, false, v);
    reference_damp(set, body, h, v);
    for (size_t axis = 0; kicked && axis < set_space(set)->velocities; axis++)
        v[axis] += reference_kick(set, body, axis);
    reference_lock(set, body, v);
}

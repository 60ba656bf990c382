#include "moving.h"

#include "suite/scene/collide/geometry.h"

static struct quaternion turn_by(struct vector rotation)
{
    const double angle = norm(rotation);
    const struct vector half = direction_of(angle / 2);
    return (struct quaternion){half.x, times(rotation, half.y / angle)};
}

static void turn_orientation(struct set *set, size_t body, struct quaternion turn)
{
    const struct quaternion old = orientation_of(set, body);
    const struct vector v =
        plus(plus_times(times(old.v, turn.w), old.w, turn.v), cross(turn.v, old.v));
    set->shape[SHAPE_QW][body] = turn.w * old.w - dot(turn.v, old.v);
    for (size_t k = 0; k < MOST_AXES; k++)
        set->shape[SHAPE_QX + k][body] = component(v, k);
}

/* The set holds no tensor in the body's own axes, so the one in world axes is turned further. */
static void turn_tensor(struct set *set, size_t body, struct quaternion turn)
{
    double tensor[TENSOR_ENTRIES];
    struct vector back[MOST_AXES];
    set_inv_inertia(set, body, tensor);
    for (size_t k = 0; k < MOST_AXES; k++)
        back[k] = rotated((struct quaternion){-turn.w, turn.v}, unit_along(k));
    for (size_t i = 0; i < MOST_AXES; i++)
        for (size_t j = i; j < MOST_AXES; j++)
            reals_put(set->body[BODY_INV_INERTIA_XX + tensor_index(i, j)], body,
                      dot(back[i], tensor_times(tensor, back[j])));
}

bool move_body(struct set *set, size_t body, struct motion move)
{
    put_centre(set, body, plus(centre_of(set, body), move.velocity));
    if (set->space == SPACE_2D && set->shape[SHAPE_ANGLE])
        set->shape[SHAPE_ANGLE][body] += move.omega.z;
    if (set->outline != OUTLINE_BOXES || norm(move.omega) == 0)
        return false;
    if (set_is_fixed(set, body)) { /* it goes round a circle, as a wall of a drum does */
        struct motion motion = motion_of(set, body);
        motion.velocity = rotated(turn_by(move.omega), motion.velocity);
        put_motion(set, body, motion);
    }
    if (set->space == SPACE_2D)
        return set_is_fixed(set, body);
    const struct quaternion turn = turn_by(move.omega);
    turn_orientation(set, body, turn);
    if (set_has_tensors(set))
        turn_tensor(set, body, turn);
    return true;
}

/* Independent impacts of discs, of spheres and of boxes. Body k strikes body count + k. */
#include "builder.h"

static const struct vector up = {0, 0, 1}, any_axis = {1, 1, 1};

struct impact_speeds {
    double normal, tangent;
};

/* Gives the latest pair a random material, and returns speeds at which it separates, sticks or
 * slides, each a third of the time. `kt_over_kn` is the ratio of its inverse effective masses. */
static struct impact_speeds random_impact(struct builder *builder, double kt_over_kn)
{
    struct set *set = builder->set;
    struct random *random = &builder->random;
    const size_t row = set->contacts - 1;
    reals_put(set->contact[CONTACT_FRICTION], row, random_between(random, 0.1, 0.5));
    reals_put(set->contact[CONTACT_RESTITUTION], row, random_between(random, 0, 1));
    const uint32_t regime = random_below(random, 3);
    const double gn = random_between(random, 0.5, 2) * (regime == 0 ? 1 : -1);
    const double sticks_up_to = kt_over_kn * set_contact_value(set, CONTACT_FRICTION, row) *
                                (1.0 + set_contact_value(set, CONTACT_RESTITUTION, row)) * gn;
    const double gt = sticks_up_to * (regime == 2 ? random_between(random, 1.1, 3)
                                                  : random_between(random, 0, 0.9));
    return (struct impact_speeds){gn, random_below(random, 2) ? gt : -gt};
}

static struct vector random_direction(struct random *random)
{
    for (;;) {
        const double x = random_between(random, -1, 1);
        const struct vector way = {x, random_between(random, -1, 1), 0};
        if (norm(way) > 0.1 && norm(way) <= 1)
            return divided(way, norm(way));
    }
}

static void join_discs(struct builder *builder, uint32_t a, uint32_t b)
{
    struct set *set = builder->set;
    const struct vector n = random_direction(&builder->random);
    put_centre(set, a,
               plus_times(centre_of(set, a),
                          set->shape[SHAPE_RADIUS][a] + set->shape[SHAPE_RADIUS][b], n));
    add_round_contact(builder, a, b, n);
    const struct impact_speeds speeds = random_impact(builder, 3); /* as for uniform discs */
    const double gn = speeds.normal,
                 gt = speeds.tangent -
                      (set_contact_value(set, CONTACT_RA, a) * set_body_value(set, BODY_OMEGA, a) +
                       set_contact_value(set, CONTACT_RB, a) * set_body_value(set, BODY_OMEGA, b));
    reals_put(set->body[BODY_VX], a, set_body_value(set, BODY_VX, b) + gn * n.x + gt * n.y);
    reals_put(set->body[BODY_VY], a, set_body_value(set, BODY_VY, b) + gn * n.y - gt * n.x);
}

/* Gives A its velocity, as if both were spheres. */
static void aim(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                struct vector at)
{
    struct set *set = builder->set;
    const struct motion of_a = motion_of(set, a), of_b = motion_of(set, b);
    const struct impact_speeds speeds = random_impact(builder, 3.5);
    const struct vector any = rotated(random_turn(&builder->random, any_axis), up);
    struct vector v = plus_times(of_b.velocity, speeds.normal, normal);
    v = plus_times(v, speeds.tangent, normalised(cross(normal, any)));
    v = plus(v, cross(of_b.omega, minus(at, centre_of(set, b))));
    v = minus(v, cross(of_a.omega, minus(at, centre_of(set, a))));
    put_motion(set, a, (struct motion){v, of_a.omega});
}

static void join_spheres(struct builder *builder, uint32_t a, uint32_t b)
{
    struct set *set = builder->set;
    const struct vector n = rotated(random_turn(&builder->random, any_axis), up);
    const struct vector at = plus_times(centre_of(set, b), set->shape[SHAPE_RADIUS][b], n);
    put_centre(set, a, plus_times(at, set->shape[SHAPE_RADIUS][a], n));
    add_round_contact(builder, a, b, n);
    aim(builder, a, b, n, at);
}

static struct vector half_edges_of(const struct set *set, size_t body)
{
    return (struct vector){set->shape[SHAPE_LENGTH][body] / 2, set->shape[SHAPE_WIDTH][body] / 2,
                           set->shape[SHAPE_HEIGHT][body] / 2};
}

static struct quaternion turn_of(const struct set *set, size_t body)
{
    return (struct quaternion){set->shape[SHAPE_QW][body], shape_vector(set, SHAPE_QX, body)};
}

/* A's nearest corner strikes B's top face. */
static void join_boxes(struct builder *builder, uint32_t a, uint32_t b)
{
    struct set *set = builder->set;
    const struct quaternion turn = turn_of(set, a), back = {-turn.w, turn.v};
    const struct vector n = rotated(turn_of(set, b), up), seen = rotated(back, n);
    const struct vector half = half_edges_of(set, a), face = half_edges_of(set, b);
    const struct vector from_corner = {copysign(half.x, seen.x), copysign(half.y, seen.y),
                                       copysign(half.z, seen.z)};
    struct vector at = random_vector(&builder->random, times(face, -1), face);
    at.z = face.z;
    at = plus(centre_of(set, b), rotated(turn_of(set, b), at));
    put_centre(set, a, plus(at, rotated(turn, from_corner)));
    add_contact_at(builder, a, b, n, at);
    aim(builder, a, b, n, at);
}

void build_pairs(struct builder *builder)
{
    const uint32_t count = (uint32_t)builder->wanted;
    const bool boxes = builder->set->outline == OUTLINE_BOXES,
               discs = builder->set->outline == OUTLINE_CAPSULES;
    struct random *random = &builder->random;
    builder_begin(builder, 2 * (size_t)count);
    for (uint32_t k = 0; k < 2 * count; k++) {
        const struct vector place = {(discs ? 4.0 : 8.0) * (k % count), 0, 0};
        if (boxes) {
            const struct vector edges = random_edges(random);
            add_cuboid(builder, place, edges, random_turn(random, any_axis));
        } else {
            (discs ? add_disc : add_sphere)(builder, place, random_between(random, 0.3, 0.7));
        }
    }
    for (uint32_t k = 0; !builder_done(builder); k++)
        (boxes ? join_boxes : discs ? join_discs : join_spheres)(builder, k, count + k);
    builder->set->outline = OUTLINE_NONE; /* no engine is handed pairs */
    builder->set->pair_step = 1;
}

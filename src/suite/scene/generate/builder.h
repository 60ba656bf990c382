/* What the generators build sets with. They use only + - * / and sqrt, which round the same way
 * on every platform; libm's other functions do not. */
#ifndef CAROM_SUITE_SCENE_GENERATE_BUILDER_H
#define CAROM_SUITE_SCENE_GENERATE_BUILDER_H

#include "recipe_state.h"
#include "suite/scene/collide/plane.h"
#include "suite/util/random.h"

struct builder {
    struct set *set;
    struct random random;
    size_t wanted;           /* contacts; any offered past this count are dropped */
    enum recipe_state state; /* at rest, a set with no floor must hold some of its bodies */
    bool failed;             /* out of memory; further additions do nothing */
};

static inline bool builder_done(const struct builder *builder)
{
    return builder->failed || builder->set->contacts >= builder->wanted;
}

void builder_begin(struct builder *builder, size_t expected_bodies, bool general);

/* A fixed body with no shape yet, and a contact with only its material. */
uint32_t add_body_row(struct builder *builder);
size_t add_contact_row(struct set *set, uint32_t a, uint32_t b);

/* Each returns the new body's row. A moving body gets a random velocity. */
uint32_t add_body(struct builder *builder, struct point centre, double radius, double length,
                  double mass, double inertia);
uint32_t add_disc(struct builder *builder, struct point centre, double radius);

/* A floor along y = 0 from x = 0 to `width`, and walls at both its ends. */
enum { FLOOR, LEFT_WALL, RIGHT_WALL, WALLS };
void add_box(struct builder *builder, double width, double height);

void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                       double ra, double rb);
void add_general_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                         struct point at);
/* `other` is a disc, or one of add_box's walls if `wall`. */
void add_disc_contact(struct builder *builder, uint32_t disc, uint32_t other, bool wall);

/* Gives a pair a random material, and returns speeds at which it separates, sticks or slides, each
 * a third of the time. `kt_over_kn` is the ratio of its inverse effective masses. */
struct impact_speeds {
    double normal, tangent;
};
struct impact_speeds random_impact(struct builder *builder, size_t row, double kt_over_kn);

/* In a set at rest, keeps a body from moving, and from turning too unless it is `on_axle`. */
void hold_at_rest(struct builder *builder, uint32_t body, bool on_axle);

/* Leaves the finished set no velocity and no restitution, and gives it one kick of gravity. */
void bring_to_rest(struct builder *builder);

/* Makes the finished set a soft step in metres, of 1/60 s under gravity, and all but still. */
void make_standing_step(struct builder *builder);

void build_pairs(struct builder *builder);
void build_hex(struct builder *builder);
void build_bricks(struct builder *builder);
void build_chain(struct builder *builder);
void build_islands(struct builder *builder);
void build_pile(struct builder *builder);
void build_heavy(struct builder *builder);
void build_drum(struct builder *builder);
void build_pyramid(struct builder *builder);
void build_heap(struct builder *builder);

#endif

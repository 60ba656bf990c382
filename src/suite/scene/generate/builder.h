/* What the generators build sets with. They use only + - * / and sqrt, which round the same way
 * on every platform; libm's other functions do not. Up is along the last axis, and every density
 * is 1. */
#ifndef CAROM_SUITE_SCENE_GENERATE_BUILDER_H
#define CAROM_SUITE_SCENE_GENERATE_BUILDER_H

#include "suite/scene/motion.h"
#include "suite/util/random.h"

#define GENERATED_DT (1.0 / 60)

struct builder {
    struct set *set;
    struct random random;
    size_t wanted; /* contacts; any offered past this count are dropped */
    bool at_rest;  /* a set with no floor must then hold some of its bodies */
    bool is_step;  /* soft contacts give way under a deep pile, so it must be wide instead */
    bool failed;   /* out of memory; further additions do nothing */
};

static inline bool builder_done(const struct builder *builder)
{
    return builder->failed || builder->set->contacts >= builder->wanted;
}

/* The set has its space and its outline already. Boxes have arms, and in 3D tensors. */
void builder_begin(struct builder *builder, size_t expected_bodies);

/* Each returns the new body's row. One with a finite mass gets a random velocity. */
uint32_t add_capsule(struct builder *builder, struct vector centre, double radius, double length,
                     double mass, double inertia);
uint32_t add_disc(struct builder *builder, struct vector centre, double radius);
uint32_t add_plane(struct builder *builder, struct vector place, struct vector normal);
uint32_t add_sphere(struct builder *builder, struct vector centre, double radius);
uint32_t add_cuboid(struct builder *builder, struct vector centre, struct vector edges,
                    struct quaternion turn);

/* A floor along y = 0 from x = 0 to `width`, and walls at both its ends. */
enum { FLOOR, LEFT_WALL, RIGHT_WALL, WALLS };
void add_bin(struct builder *builder, double width, double height);

/* With the bodies' own radii. */
void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal);
void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at);
/* `other` is a disc, or one of add_bin's walls if `wall`. */
void add_disc_contact(struct builder *builder, uint32_t disc, uint32_t other, bool wall);

/* In a set at rest, keeps a body from moving, and from turning too unless it is `on_axle`. */
void hold_at_rest(struct builder *builder, uint32_t body, bool on_axle);

/* In the box with these corners. */
struct vector random_vector(struct random *random, struct vector low, struct vector high);
struct vector random_edges(struct random *random);
/* Every axis that `axes` allows is as likely as another. */
struct quaternion random_turn(struct random *random, struct vector axes);

void build_pairs(struct builder *builder);
void build_hex(struct builder *builder);
void build_bricks(struct builder *builder);
void build_chain(struct builder *builder);
void build_islands(struct builder *builder);
void build_pile(struct builder *builder);
void build_heavy(struct builder *builder);
void build_drum(struct builder *builder);
void build_pyramid(struct builder *builder);
void build_tumbler(struct builder *builder);
void build_mixed(struct builder *builder);
void build_spheres(struct builder *builder);
void build_boxes(struct builder *builder);

#endif

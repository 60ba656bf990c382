/* What the generators build sets with. They use only + - * / and sqrt, which round the same way
 * on every platform; libm's other functions do not. Up is along the last axis, and every density
 * is 1.
 *
 * If the set is a rank's share, a generator still offers every row in turn, and the builder keeps
 * the rank's own. The rows that these functions take and return are those of the share. */
#ifndef CAROM_SUITE_SCENE_GENERATE_BUILDER_H
#define CAROM_SUITE_SCENE_GENERATE_BUILDER_H

#include "suite/scene/motion.h"
#include "suite/util/random.h"

#define GENERATED_DT (1.0 / 60)

struct builder {
    struct set *set;
    struct random random;
    size_t wanted;     /* contacts; any offered past this count are dropped */
    bool at_rest;      /* a set with no floor must then hold some of its bodies */
    bool is_step;      /* soft contacts give way under a deep pile, so it must be wide instead */
    bool failed;       /* out of memory; further additions do nothing */
    const char *fault; /* or null; else the cause of that instead */

    uint64_t next_body, next_contact; /* rows of the whole */
    /* A body is the rank's own, with the contacts that follow it, if next_contact is in this range
     * when it is added. */
    uint64_t first, end;
    bool keeps; /* the latest body is */
};

static inline bool builder_done(const struct builder *builder)
{
    return builder->failed || builder->next_contact >= builder->wanted ||
           builder->next_contact >= builder->end;
}

/* The set has its space and its outline already. Boxes have arms, and in 3D tensors. */
void builder_begin(struct builder *builder, size_t expected_bodies);
void builder_begin_with_room(struct builder *builder, size_t bodies, size_t contacts);
/* Leaves a share only the bodies that it needs. */
void builder_end(struct builder *builder);

/* Until a rank reaches its own rows, it needs only the bodies that later ones may touch. When it is
 * time to forget the rest, this gives a 0 for each body, and otherwise null. Mark those that are
 * needed, call builder_forget, and free it. Each mark is then the body's new row, and fixed bodies
 * stay too. */
uint32_t *builder_marks(struct builder *builder);
void builder_forget(struct builder *builder, uint32_t *marks);
/* Both, for a generator that counts back no further than this. */
void builder_forget_all_but(struct builder *builder, size_t latest);

/* Of a cube that holds the contacts, with so many in each unit. A step is at most 20 deep. */
size_t side_of_cube(const struct builder *builder, size_t contacts_in_unit);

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

/* The same in 3D, from the origin, with two more walls across y. */
enum { PLANES = WALLS + 2 };
static const struct vector plane_normal[PLANES] = {
    {0, 0, 1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
void add_planes(struct builder *builder, double width);

/* With the bodies' own radii. */
void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal);
void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at);
/* `other` is a disc or a sphere like it, or one of the bin's walls if `wall`. */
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
void build_fcc(struct builder *builder);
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

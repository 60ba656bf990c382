/* What the 3D generators build sets with. Up is along z, and every density is 1. */
#ifndef CAROM_SUITE_SCENE_GENERATE_BUILDER_3D_H
#define CAROM_SUITE_SCENE_GENERATE_BUILDER_3D_H

#include "builder.h"
#include "old_vector.h"

/* Boxes have tensors and general contacts. */
void builder_begin_3d(struct builder *builder, size_t expected_bodies, enum outline outline);

/* Each returns the new body's row. A moving body gets a random velocity. */
uint32_t add_plane(struct builder *builder, struct vector place, struct vector normal);
uint32_t add_sphere(struct builder *builder, struct vector centre, double radius);
uint32_t add_cuboid(struct builder *builder, struct vector centre, struct vector edges,
                    struct quaternion turn);

void add_sphere_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal);
void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at);

static inline struct vector place_of(const struct set *set, size_t body)
{
    return (struct vector){set->shape[SHAPE_X][body], set->shape[SHAPE_Y][body],
                           set->shape[SHAPE_Z][body]};
}

/* In the box with these corners. */
struct vector random_vector(struct random *random, struct vector low, struct vector high);

void build_spheres(struct builder *builder);
void build_boxes(struct builder *builder);
void build_sphere_pairs(struct builder *builder);
void build_box_pairs(struct builder *builder);

#endif

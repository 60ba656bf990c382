/* 3D sets for the tests, and the vectors to check them with. */
#ifndef CAROM_TESTS_SUPPORT_SETS_3D_H
#define CAROM_TESTS_SUPPORT_SETS_3D_H

#include "support.h"

struct triple {
    double x[3];
};

double dot_of(struct triple a, struct triple b);
double norm_of(struct triple a);
struct triple cross_of(struct triple a, struct triple b);
/* a + factor * b */
struct triple added(struct triple a, double factor, struct triple b);
struct triple random_direction(struct random *random);

/* Its rows are where it takes the three axes. */
struct rotation {
    struct triple axis[3];
};

struct rotation random_rotation(struct random *random);
struct triple rotated(const struct rotation *rotation, struct triple a);

/* `x` is the first column. */
struct triple solved_vector(const struct reals *x, size_t row);
struct triple contact_vector(const struct set *set, const enum contact_column *columns, size_t row);
struct triple body_vector(const struct set *set, const enum body_column *columns, size_t row);
void put_contact_vector(struct set *set, const enum contact_column *columns, size_t row,
                        struct triple value);
void put_body_vector(struct set *set, const enum body_column *columns, size_t row,
                     struct triple value);

enum {
    WITH_ARMS = 1,
    WITH_TENSORS = 2,
    WITH_DOUBLES = 4,
    AS_STEP = 8,
    AS_PAIRS = 16,           /* then it has two bodies for each contact, whatever is asked */
    WITH_OBLIQUE_LOCKS = 32, /* and no kicks of spin, which would depend on the axes */
};

/* It has every awkward thing in it: walls, locks, axles, hubs, and every column. */
void random_set_3d(struct set *set, uint64_t seed, size_t bodies, size_t contacts, unsigned traits);

/* In place. */
void rotate_set(struct set *set, const struct rotation *rotation);

/* A 2D set, in the plane z = 0. */
void lift_set(struct set *lifted, const struct set *flat);

#endif

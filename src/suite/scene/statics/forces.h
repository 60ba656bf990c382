/* A solution in a researcher's terms: forces, which are impulses over the set's kick_time. */
#ifndef CAROM_SUITE_SCENE_STATICS_FORCES_H
#define CAROM_SUITE_SCENE_STATICS_FORCES_H

#include "suite/scene/motion.h"

/* A contact slides if its friction is at the limit, even if it does not move. */
enum regime { REGIME_OPEN, REGIME_STICK, REGIME_SLIDE };

struct contact_force {
    double normal, tangential; /* both sizes */
    struct vector on_a;
    enum regime regime;
};

struct contact_force contact_force(const struct set *set, const struct solution *solution,
                                   size_t row);

/* Of a set with places. Across a periodic edge it lies beside one of the two bodies. */
struct vector contact_place(const struct set *set, size_t row);

/* Into zeros, for each body: its loaded contacts, its own volume or area, and its mean stress. That
 * is the symmetric part of the sum of arm times force, over the volume, so compression is negative.
 * A body with no volume, such as a wall, has none. In 2D the entries with z are not used. */
void add_up_stresses(const struct set *set, const struct solution *solution, int64_t *loaded,
                     double *volume, double *const stress[TENSOR_ENTRIES]);

/* What a researcher checks first. */
struct balance {
    size_t loaded, sliding;  /* contacts */
    size_t bodies;           /* that can move */
    size_t moving, unheld;   /* bodies that are not at rest, and those of them with no load */
    double mean_normal;      /* of the loaded contacts */
    double weight, support;  /* the kicks' force, and how much of it the fixed bodies bear */
    double give;             /* the share of the kicks' motion that compliance lets through */
    double least_compliance; /* of the loaded contacts */
};

/* A body is at rest if no point of it is faster than this share of the largest kick. */
#define SHARE_AT_REST 0.05

/* False if memory ran out. */
bool weigh_forces(const struct set *set, const struct solution *solution, struct balance *balance);

#endif

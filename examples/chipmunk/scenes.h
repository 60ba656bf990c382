/* Three ordinary Chipmunk spaces, and measures of how well a step keeps them. */
#ifndef CAROM_EXAMPLES_CHIPMUNK_SCENES_H
#define CAROM_EXAMPLES_CHIPMUNK_SCENES_H

#include <chipmunk/chipmunk.h>

#define SCENE_DT (1.0 / 60)

enum { SETTLING_STEPS = 360, MEASURED_STEPS = 600 };

enum scene_kind { PYRAMID, TUMBLER, CHAIN, SCENE_KINDS };
extern const char *const scene_names[SCENE_KINDS];

/* In thousandths of a box's side, which are millimetres if that is a metre. All but the last are
 * means over the measured steps. Each is NaN where the scene has no such thing. */
struct quality {
    double sinking; /* of the pyramid's top */
    double jitter;  /* the root mean square of the speeds, where all should be at rest */
    double mean_overlap, deepest_overlap;
    double joint_gap; /* the widest at any time, so as to include the chain's landing */
};

struct scene {
    cpSpace *space;
    cpFloat unit; /* the side of a box, in the space's units */
    cpBody *top;  /* of the pyramid; otherwise null */
    cpFloat top_height;
    int bodies, steps;
    struct quality quality;
};

/* With about this many bodies, 10 or more. A unit of 20 gives Chipmunk's default collision slop. */
struct scene scene_create(enum scene_kind kind, int bodies, cpFloat unit);

/* Call it after each step. The quality is complete after the settling and the measured steps. */
void scene_observe(struct scene *scene);

/* Frees any space, with its bodies, shapes and joints. */
void free_whole_space(cpSpace *space);

#endif

/* Small Chipmunk spaces in metres, which a test can run under either step. */
#ifndef CAROM_TESTS_EXAMPLES_SPACES_H
#define CAROM_TESTS_EXAMPLES_SPACES_H

#include "carom_space.h"
#include "harness.h"
#include "scenes.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define DT SCENE_DT
#define GRAVITY 10.0
#define SLOP 0.005

#define NEAR(value, expected, tolerance)                                                           \
    do {                                                                                           \
        const double got = (value), wanted = (expected);                                           \
        EXPECT(fabs(got - wanted) <= (tolerance), "%s is %.9g, not %.9g", #value, got, wanted);    \
    } while (0)

typedef void step_function(cpSpace *space, cpFloat dt);

/* carom_space_step, which must succeed. */
step_function drop_in;

/* What a test asks of the drop-in, it asks of cpSpaceStep too. */
#define TEST_BOTH(name)                                                                            \
    static void name##_under(step_function *step);                                                 \
    TEST(name)                                                                                     \
    {                                                                                              \
        name##_under(cpSpaceStep);                                                                 \
        puts("cpSpaceStep passes; now the drop-in");                                               \
        name##_under(drop_in);                                                                     \
    }                                                                                              \
    static void name##_under(step_function *step)

void run(step_function *step, cpSpace *space, int steps);

cpSpace *new_space(cpFloat gravity);

/* Every shape has a friction of 1 and no elasticity. The floor's top is at y = 0. A box's side and
 * a disc's diameter are 1. */
cpShape *add_floor(cpSpace *space, cpBody *body);
cpBody *add_box(cpSpace *space, cpFloat x, cpFloat y, cpFloat mass);
cpBody *add_disc(cpSpace *space, cpFloat x, cpFloat y, cpFloat mass);
cpShape *shape_of(cpBody *body);

/* Returns the top. */
cpBody *add_tower(cpSpace *space, cpFloat x, int boxes);

/* The sum of the impulses of the latest step's contacts on a body. */
cpVect contact_impulse(cpBody *body);

static inline cpFloat height(const cpBody *body)
{
    return cpBodyGetPosition(body).y;
}

static inline cpFloat speed(const cpBody *body)
{
    return cpvlength(cpBodyGetVelocity(body));
}

#endif

/* Sets made from a name such as "hex:1M" or "pile:100k,seed=3,shuffle=1". Each has exactly the
 * contacts asked for, and the same bits on every platform. Each is made in single precision, so
 * that set_widen gives the same problem in double. */
#ifndef CAROM_SUITE_SCENE_GENERATE_GENERATE_H
#define CAROM_SUITE_SCENE_GENERATE_GENERATE_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

enum { MOST_GENERATED = 100000000 };

/* What `state=` makes of a set: a network at rest, a soft step, or impacts of its shapes. */
enum recipe_state { STATE_USUAL, STATE_REST, STATE_STEP, STATE_PAIRS, RECIPE_STATES };

struct recipe {
    size_t kind, contacts;
    uint64_t seed;
    bool shuffle, varied, varied_further, arms, compliant, local;
    enum recipe_state state;
    char size[24]; /* as it was typed */
};

/* From index 0 until null. */
const char *generator_name(size_t index);

/* Whether the text starts with a generator's name and a colon. */
bool names_generator(const char *text);

bool recipe_parse(struct recipe *recipe, const char *text, struct failure *failure);
/* Without the limit, which ranks that share a set have each. */
bool recipe_parse_any_size(struct recipe *recipe, const char *text, struct failure *failure);

/* Whether a rank can make its share, and never hold the rest. */
bool recipe_can_be_shared(const struct recipe *recipe);

/* Release the set whether or not this succeeds. */
bool generate(struct set *set, const char *text, struct failure *failure);
/* The same in either precision. Only so does a local problem get all the digits of its W: rounded
 * to single precision, a singular W leaves it with no exact solution. */
bool generate_in(enum precision precision, struct set *set, const char *text,
                 struct failure *failure);
/* This rank's share, of a recipe that can be shared, or all of it if `ranks` is null. It sends no
 * message, and so leaves the whole's count of bodies 0. */
bool generate_share(enum precision precision, struct set *set, const char *text,
                    struct ranks *ranks, struct failure *failure);

/* Adds seeded random velocities, of up to `speed` along each axis that can move. */
void shake(struct set *set, double speed, uint64_t seed);

#endif

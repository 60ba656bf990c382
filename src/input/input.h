/* From what the user typed to a set that the library accepts: generated or read, and filled in. */
#ifndef CAROM_INPUT_INPUT_H
#define CAROM_INPUT_INPUT_H

#include "base/failure.h"
#include "set/set.h"

/* A NaN is an option that was not given. */
struct input_options {
    const char *columns;
    double radius, gap, shake;
    double friction, restitution, tangential_restitution;
    bool pairs;
    void (*warn)(const char *text); /* may be null */
};

struct input_options default_input_options(void);

/* Finds what is wrong with an input's name or size, without the work of loading it. */
bool input_check(const char *input, struct failure *failure);

/* Release the set either way. */
bool input_load(struct set *set, const char *input, const struct input_options *options,
                struct failure *failure);

#endif

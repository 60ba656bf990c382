/* The sets that are verified when none is named. */
#ifndef CAROM_SUITE_VERIFY_USUAL_SETS_H
#define CAROM_SUITE_VERIFY_USUAL_SETS_H

#include "lib/internal.h"

/* With what to solve it by, unless an option says otherwise. A list ends with a null input. */
struct usual_set {
    const char *input;
    const struct method *method;
    const struct ordering *ordering;
    carom_type precision;
    bool spares_plugins;
    bool repeats_a_contact; /* which ranks refuse */
};

/* Odd sizes, so that every kernel has a ragged last block. */
static const struct usual_set usual_for_bits[] = {
    {.input = "pairs:20001"},
    {.input = "hex:20001"},
    {.input = "pile:20001"},
    {.input = "pile:20001,shuffle=1"},
    {.input = "bricks:20001"},
    {.input = "chain:20001"},
    {.input = "islands:20001"},
    {.input = "drum:20001"},
    {.input = "heavy:20001"},
    {.input = "spheres:5001"},
    {.input = "boxes:5001"},
    {.input = "heap:5001"},
    {.input = "spheres:2001,state=step"},
    /* In these every column matters, in each kind of set and each form of contact. */
    {.input = "pairs:1001,varied=1"},
    {.input = "spheres:1001,state=pairs,varied=1"},
    {.input = "boxes:1001,state=pairs,varied=1", .spares_plugins = true}, /* one sweep is too few */
    {.input = "pile:1001,varied=1", .method = &method_momentum},
    {.input = "hex:9001,varied=1", .ordering = &ordering_red_black},
    {.input = "bricks:1001,varied=1", .precision = CAROM_DOUBLE, .ordering = &ordering_manifold},
    {.input = "spheres:1001,varied=1", .precision = CAROM_DOUBLE, .method = &method_momentum},
    {.input = "boxes:1001,varied=1"},
    {.input = "heap:9001,varied=1"},
    {.input = "pyramid:1001,varied=1", .ordering = &ordering_manifold},
    {.input = "pyramid:1001,varied=1", .precision = CAROM_DOUBLE, .ordering = &ordering_greedy},
    {.input = "spheres:1001,state=step,varied=1", .precision = CAROM_DOUBLE},
    {.input = "boxes:1001,state=step,varied=1", .ordering = &ordering_greedy},
    /* These mix kinds. */
    {.input = "pile:1001,varied=1,arms=1"},
    {.input = "mixed:1001,varied=1"},
    {.input = "spheres:1001,varied=1,arms=1", .method = &method_momentum},
    {.input = "spheres:1001,state=step,varied=1,arms=1"},
    /* These have ids, colours and limits, and faces whose rows are not neighbours. */
    {.input = "pile:601,varied=2", .ordering = &ordering_hashed},
    {.input = "boxes:601,varied=2", .ordering = &ordering_given},
    {.input = "heap:601,varied=2"},
    {.input = "pyramid:601,varied=2"},
    {.input = "mixed:601,varied=2", .precision = CAROM_DOUBLE, .ordering = &ordering_given},
    {.input = "spheres:601,state=step,varied=2",
     .precision = CAROM_DOUBLE,
     .repeats_a_contact = true},
    {.input = "boxes:601,state=step,varied=2"},
    {.input = "boxes:601,state=step,varied=2", .ordering = &ordering_given},
    /* These have a compliance. */
    {.input = "pairs:301,varied=1,compliant=1"},
    {.input = "spheres:301,state=pairs,varied=1,compliant=1"},
    {.input = "boxes:301,state=pairs,varied=1,compliant=1", .spares_plugins = true},
    {.input = "pile:601,varied=1,compliant=1", .method = &method_momentum},
    {.input = "bricks:601,varied=1,compliant=1", .ordering = &ordering_manifold},
    {.input = "pile:601,varied=1,compliant=1,arms=1", .precision = CAROM_DOUBLE},
    {.input = "spheres:601,varied=1,compliant=1", .precision = CAROM_DOUBLE},
    {.input = "boxes:601,varied=1,compliant=1", .method = &method_momentum},
    /* These are local problems. With varied=2, W is not symmetric. */
    {.input = "pile:5001,local=1"},
    {.input = "spheres:2001,local=1", .precision = CAROM_DOUBLE, .method = &method_momentum},
    {.input = "bricks:401,varied=2,local=1", .precision = CAROM_DOUBLE, .method = &method_momentum},
    {.input = "boxes:401,varied=2,local=1"},
    {.input = NULL}};

/* These have an answer, and either method reaches it. */
static const struct usual_set usual_for_answers[] = {{.input = "pairs:2001"},
                                                     {.input = "hex:201,state=rest"},
                                                     {.input = "hex:201,state=rest,arms=1"},
                                                     {.input = "bricks:201,state=rest"},
                                                     {.input = "islands:2001,state=rest"},
                                                     {.input = "spheres:61,state=rest"},
                                                     {.input = "boxes:21,state=rest"},
                                                     {.input = "pile:201,state=rest,compliant=1"},
                                                     {.input = "boxes:61,state=rest,compliant=1"},
                                                     {.input = "bricks:101,state=rest,local=1"},
                                                     {.input = "spheres:61,state=rest,local=1"},
                                                     {.input = NULL}};

#endif

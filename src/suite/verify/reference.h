/* The law in double precision, one contact at a time, written to be read. It shares no code with
 * the kernels or the planner. The set must be one that the library accepts. */
#ifndef CAROM_SUITE_VERIFY_REFERENCE_H
#define CAROM_SUITE_VERIFY_REFERENCE_H

#include "reference_limits.h"

enum { REFERENCE_COLOURS = 32, REFERENCE_OVERFLOW = -1 };

struct reference {
    double (*velocity)[MOST_VELOCITIES], (*move)[MOST_VELOCITIES];
    struct components *impulse, *warm; /* only a step fills in `move` and `warm` */
    struct components *u;              /* of a local problem, at the end */
    int32_t *colour;
    uint8_t *points; /* of the manifold that starts at each row, or 0 if the row continues one */
    uint32_t *order; /* the rows, colour by colour, with the points of each manifold together */
    int sweeps;
    double residual; /* NaN for a step, and where a guide decides the ties */
    double scale;    /* NaN for a step, and 0 if nothing approaches */
};

/* The law jumps where a contact just bounces, and in a step where a gap closes. */
enum tie {
    TIE_BOUNCES,
    TIE_GAP_IS_OPEN,
    TIE_APPROACHES_FAST,
    TIE_PARTS_FAST,
    TIE_TOOK_AN_IMPULSE,
    TIE_GAP_CLOSES
};

/* Takes the reference along another solver's path. Any member may be null or 0. */
struct reference_guide {
    /* Asked wherever rounding could decide a branch, sub-step by sub-step from 0. */
    bool (*holds)(void *context, enum tie tie, int substep, size_t row);
    void *context;

    /* For a solve. */
    bool input_order; /* as the plain baseline goes, not colour by colour */
    /* The change of a contact's impulse, in place of the law's. */
    struct components (*update)(void *context, const struct reference *state,
                                const struct reference_contact *c, size_t row, struct components u);
    int skipped; /* sweeps; if there are any, it starts from their result */
    const struct solution *result;
    stop_test *is_due; /* asked after every sweep */

    /* For a step. */
    double tie_speed; /* rounding may change a speed by this much */
    /* Errors that every pass adds to the speeds and impulses, to see how much they matter. */
    struct step_noise {
        double share, of_speed;
        uint64_t seed;
    } noise;
};

/* Solves or steps the set. The guide may be null. False if out of memory. Release the result either
 * way. */
bool reference_solve(const struct set *set, struct settings settings,
                     const struct reference_guide *guide, struct reference *result);
void reference_release(struct reference *result);

/* Rounds it to the solution's precision. False if that overflows. */
bool reference_to_solution(const struct reference *from, const struct solution *to);

/* The parts of reference_solve. The first makes room, and has the second fill in the colours, the
 * points and the order. Its ordering may be null. One of the methods then runs the passes. */
bool reference_open(struct reference *result, const struct set *set,
                    const struct ordering *ordering);
bool reference_order(struct reference *result, const struct set *set,
                     const struct ordering *ordering);
typedef bool reference_method(const struct set *set, struct settings settings,
                              const struct reference_guide *guide, struct reference *state);
reference_method reference_sweeps, reference_step;

/* A contact, or the points of a manifold. */
struct reference_manifold {
    const uint32_t *rows;
    size_t points;
    bool bounces, passed_on;
    struct reference_manifold *next; /* of its cluster */
    int most_sweeps;                 /* 0 unless it is the first of a cluster */
};

/* Links the manifolds of each cluster, in their order. False if out of memory. */
bool reference_clusters(const struct set *set, struct reference_manifold *manifolds, size_t count);

#endif

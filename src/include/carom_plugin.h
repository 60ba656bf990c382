/* Carom: your own solver, checked and timed by the command. Define `carom_this_plugin` in a shared
 * library, and name that to --plugin. It need not link libcarom. SPDX-License-Identifier: MIT */
#ifndef CAROM_PLUGIN_H
#define CAROM_PLUGIN_H

#include "carom.h"

/* It changes only if a plug-in must be built anew. Structs may grow within a version. */
#define CAROM_PLUGIN_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* A set has one kind and one dimension. */
enum {
    CAROM_PLUGIN_NETWORK = 1,   /* a rigid network, for a fixed count of sweeps */
    CAROM_PLUGIN_TOLERANCE = 2, /* the same, for as many as it takes to meet a tolerance */
    CAROM_PLUGIN_PAIRS = 4,     /* no two contacts share a body, and one sweep must solve them */
    CAROM_PLUGIN_STEP = 8,      /* a soft step, whose sweeps are its sub-steps */
    CAROM_PLUGIN_2D = 256,
    CAROM_PLUGIN_3D = 512,
    /* A set may also be one of these, and is then given only to a plug-in that takes that too. */
    CAROM_PLUGIN_COMPLIANCE = 1024, /* its contacts have that column */
    CAROM_PLUGIN_LOCAL = 2048       /* it is a local problem, to be solved to a tolerance */
};

enum {
    CAROM_PLUGIN_THREADED = 1,      /* it is timed on each count of threads */
    CAROM_PLUGIN_IMPULSES_ONLY = 2, /* `answer` writes no velocities, and they are worked out */
    CAROM_PLUGIN_ADAPTER = 4,  /* its other functions only convert, so `solve` alone is timed */
    CAROM_PLUGIN_ANY_SCENE = 8 /* an engine whose steps also take driven walls, and boxes in 3D */
};

/* A row for each body, in double precision.
 * In 2D, one of length 0 is a disc. Any other is a segment if it is fixed, and else a box of that
 * length and twice the radius. In a step, a fixed body that spins is a driven wall, and a box. It
 * moves at its velocity, which is turned by omega * dt after each step.
 * In 3D, one with a normal is a fixed plane through its place. One with a height is a box, whose
 * length, width and height lie along x, y and z until its quaternion turns it. Any other is a
 * sphere. */
typedef struct carom_plugin_shapes {
    size_t size;
    carom_column x, y, angle, radius, length;
    carom_output out_x, out_y, out_angle; /* only in a step */
    double friction;
    double restitution, gravity_x, gravity_y;                  /* 0 unless it is a step */
    carom_column z, nx, ny, nz, width, height, qw, qx, qy, qz; /* in 3D, which has no angle */
    carom_output out_z;                                        /* in a 3D step */
    double gravity_z;
    carom_output out_qw, out_qx, out_qy, out_qz; /* in a 3D step of boxes */
} carom_plugin_shapes;

/* It is the user's set, or a small one with the same columns that the plug-in is checked on.
 * It lasts until `close`. Each column is absent or a packed array: of uint32_t for a and b, and
 * else of the plug-in's precision. No output overlaps an input. The contacts have radii or arms,
 * never both: if the user's set mixes them, all come with arms. */
typedef struct carom_plugin_set {
    size_t size;
    unsigned kind; /* with its dimension */
    int threads;
    const carom_bodies *bodies;
    const carom_contacts *contacts;
    const carom_plugin_shapes *shapes; /* null unless the plug-in finds its own contacts */
    double bounce_below;
    double dt, hertz, damping_ratio, push_speed, bounce_speed; /* dt is 0 unless it is a step */
    /* Null unless it is a local problem, which has no bodies and no contacts' columns. Its starts
     * are uint64_t, and its block_columns uint32_t. Its impulses are r, and its velocities u. */
    const carom_local_problem *local;
} carom_plugin_set;

/* The first four functions are timed as the stages plan, load, sweep and store. One that returns
 * text gives null for success, or else the reason, which must last until the next call. Several
 * states may be open at once, but only one function runs at a time. */
typedef struct carom_plugin {
    size_t size;          /* sizeof(carom_plugin) */
    int version;          /* CAROM_PLUGIN_VERSION */
    const char *name;     /* a letter, then up to 23 letters, digits, _ and - */
    unsigned takes;       /* kinds and dimensions; it is skipped on any other set */
    unsigned traits;      /* may be 0 */
    carom_type precision; /* CAROM_FLOAT or CAROM_DOUBLE */

    /* Allocates, and plans from who touches whom. A reason skips the set, with no `close`. */
    const char *(*open)(const carom_plugin_set *set, void **state);
    /* Reads the set's values, and forgets every solve. */
    void (*restore)(void *state);
    /* Makes this many more sweeps or iterations. It may be called again after `answer`. */
    const char *(*solve)(void *state, int sweeps);
    /* Writes the velocities and the impulses. */
    void (*answer)(void *state);
    /* Frees the state, and ends any threads other than OpenMP's. */
    void (*close)(void *state);

    /* Null, except in an engine that finds its own contacts among the shapes: the touching pairs
     * that it last solved. It answers with no impulses. In a step it is restored once after
     * each `open`, and each `solve` takes the scene's next step. */
    size_t (*touching)(void *state);
    /* For such an engine, and optional: how much of the last `solve` its solver took. */
    double (*seconds)(void *state);
} carom_plugin;

CAROM_API extern const carom_plugin carom_this_plugin;

/* These serve any real column of a carom_plugin_set, absent or not. */
static inline double carom_plugin_get(carom_column column, size_t row)
{
    return !column.data                  ? 0
           : column.type == CAROM_DOUBLE ? ((const double *)column.data)[row]
                                         : ((const float *)column.data)[row];
}

static inline void carom_plugin_put(carom_output column, size_t row, double value)
{
    if (column.data && column.type == CAROM_DOUBLE)
        ((double *)column.data)[row] = value;
    else if (column.data)
        ((float *)column.data)[row] = (float)value;
}

#ifdef __cplusplus
}
#endif

#endif

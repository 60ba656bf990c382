/* Carom: impulses for rigid-body contacts in 2D and 3D. This header is the library's whole
 * interface.
 *
 * The caller describes its bodies and contacts as columns in each call, or lets them persist in the
 * solver. The library keeps no pointer of the caller's between calls. One solver serves one thread
 * at a time, but for the four calls that say otherwise; separate solvers are independent. A solver
 * refuses every call from inside its own callbacks, carom_destroy included.
 * SPDX-License-Identifier: MIT */
#ifndef CAROM_H
#define CAROM_H

#include <stddef.h>
#include <stdint.h>

#define CAROM_VERSION_MAJOR 0
#define CAROM_VERSION_MINOR 3
#define CAROM_VERSION_PATCH 0

#define CAROM_MAX_ROWS ((size_t)1 << 27) /* of bodies, and of contacts, in a network */
#define CAROM_MAX_THREADS 512
#define CAROM_MAX_SWEEPS 1000000000
#define CAROM_MAX_SUBSTEPS 256 /* rounding grows as their count to the power 1.5 */
#define CAROM_NO_ROW SIZE_MAX
#define CAROM_NO_WORLD INT64_MIN

#if defined(__GNUC__)
#define CAROM_API __attribute__((visibility("default")))
#else
#define CAROM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add statuses: treat any but CAROM_OK as a failure. */
typedef enum carom_status {
    CAROM_OK = 0,
    CAROM_BAD_ARGUMENT = 1, /* a null pointer, a missing column, an option out of range */
    CAROM_BAD_VALUE = 2,    /* a row holds a value or an index that the law does not accept */
    CAROM_STALE_PLAN = 3,   /* call carom_plan again */
    CAROM_OVERFLOW = 4, /* the result does not fit in the solver's precision, or in its output */
    CAROM_NO_MEMORY = 5,
    CAROM_UNAVAILABLE = 6,     /* no such kernel or schedule, or this processor cannot run it */
    CAROM_BAD_FILE = 7,        /* a file cannot be read or written, or is damaged */
    CAROM_OUT_OF_ORDER = 8,    /* this call cannot come now; nothing has changed */
    CAROM_CALLBACK_FAILED = 9, /* the caller's own function returned a failure */
    CAROM_BAD_HANDLE = 10      /* it is stale, another solver's, or of the wrong sort */
} carom_status;

/* ---- Columns ---- */

typedef enum carom_type {
    CAROM_FLOAT = 1,
    CAROM_DOUBLE = 2,
    CAROM_INT16 = 3, /* the integer types serve any input, and no output */
    CAROM_UINT16 = 4,
    CAROM_INT32 = 5,
    CAROM_UINT32 = 6,
    CAROM_INT64 = 7,
    CAROM_UINT64 = 8,
    CAROM_INT8 = 9,
    CAROM_UINT8 = 10
} carom_type;

/* Row k lies k * stride bytes from data, at any alignment. Stride 0 gives all rows one value.
 * A column whose data is null is absent, and reads as 0 unless it is marked required. */
typedef struct carom_column {
    const void *data;
    ptrdiff_t stride;
    carom_type type;
} carom_column;

/* A column of results, not written if absent. It may be the column that it replaces. */
typedef struct carom_output {
    void *data;
    ptrdiff_t stride;
    carom_type type;
} carom_output;

/* Initialisers for both kinds of column. To assign one in C, cast it: (carom_column)CAROM_ARRAY(p)
 */
/* clang-format off */
#define CAROM_ARRAY(array) {(array), sizeof *(array), CAROM_TYPE_OF(*(array))}
#define CAROM_MEMBER(structs, member) \
    {&(structs)->member, sizeof *(structs), CAROM_TYPE_OF((structs)->member)}
#define CAROM_SHARED(pointer) {(pointer), 0, CAROM_TYPE_OF(*(pointer))}
/* clang-format on */

/* ---- Bodies and contacts ----
 * Start from a zeroed struct, and set size to its sizeof. Later releases only append members.
 * A set is 3D if it has any of the 3D columns, and then it may have none that they replace. */

/* The bits of a body's `locks`, in world axes. A 2D body turns about z, and ignores the other 3D
 * bits. */
enum {
    CAROM_LOCK_X = 1,
    CAROM_LOCK_Y = 2,
    CAROM_LOCK_Z = 4,
    CAROM_LOCK_TURN_X = 8,
    CAROM_LOCK_TURN_Y = 16,
    CAROM_LOCK_TURN_Z = 32
};

typedef struct carom_bodies {
    size_t size;
    size_t count;
    carom_column vx, vy, omega;              /* omega is positive counter-clockwise */
    carom_column inv_mass, inv_inertia;      /* required; a body with both 0 is fixed */
    carom_column kick_x, kick_y, kick_omega; /* what forces add to the velocity in this step */
    carom_output out_vx, out_vy, out_omega;
    /* An integer or a bool. A row where it is 0 may hold anything, and is not written. Not for
     * pairs. */
    carom_column used;
    carom_output out_dx, out_dy,
        out_turn; /* how far a step moved the centre, and turned the body */

    /* In 3D. Vectors replace omega, kick_omega, out_omega and out_turn. Axes are right-handed. */
    carom_column vz, omega_x, omega_y, omega_z;
    carom_column kick_z, kick_omega_x, kick_omega_y, kick_omega_z;
    /* In place of inv_inertia, which is the same about every axis: a positive semi-definite tensor
     * in world axes. It needs the first three. */
    carom_column inv_inertia_xx, inv_inertia_yy, inv_inertia_zz;
    carom_column inv_inertia_xy, inv_inertia_xz, inv_inertia_yz;
    carom_output out_vz, out_omega_x, out_omega_y, out_omega_z;
    carom_output out_dz, out_turn_x, out_turn_y, out_turn_z; /* the turn is a rotation vector */

    /* These act in each sub-step of a step, and a fixed body ignores them. */
    carom_column linear_damping, angular_damping; /* the velocity is divided by 1 + h * this */
    carom_column max_speed, max_spin;             /* 0 for no cap */
    carom_column locks;                           /* CAROM_LOCK_X and the like, added up */

    /* Integers, for the ordering "hashed". By default they are the rows, and the world's is -1. If
     * some repeat, the bits depend on the rows again.
     */
    carom_column id;
} carom_bodies;

typedef struct carom_contacts {
    size_t size;
    size_t count;
    carom_column a, b;   /* rows of the two bodies; required, except for pairs */
    carom_column nx, ny; /* required: the unit normal, from b to a */
    /* Required: both radii (round contacts), or both arms, from centre of mass to contact point.
     * A set with all of these mixes kinds: each row gives 0 for its radii, or for its arms. */
    carom_column ra, rb;
    carom_column rax, ray, rbx, rby;
    carom_column friction;               /* 0 to infinity */
    carom_column restitution;            /* 0 to 1 */
    carom_column tangential_restitution; /* 0 to 1 */
    carom_column bias;                   /* gap / dt, or negative to push out of overlap */
    carom_column jn, jt;                 /* the warm start; the tangent is (ny, -nx) */
    carom_output out_jn, out_jt;         /* the whole impulse, of a solve or of a step */

    /* These are for steps, which take no bias and no tangential restitution. A solve takes only the
     * surface speed. */
    carom_column separation;         /* required: the gap along the normal, negative in overlap */
    carom_column rolling_resistance; /* a length: the rolling impulse is at most this times jn */
    carom_column surface_speed;      /* friction drives a along the tangent at this speed past b */
    carom_column jr;                 /* the warm start of the rolling impulse, a moment on a */
    carom_output out_jr;
    /* The last sub-step's impulses, or 0 after a bounce: the next step's jn, jt and jr. If the
     * length of a sub-step changes, scale them as it does. */
    carom_output out_warm_jn, out_warm_jt, out_warm_jr;

    /* In 3D. Vectors in world axes replace jt, jr, surface_speed and their outputs. Of jt and the
     * surface's velocity, only the part in the tangent plane counts. */
    carom_column nz;       /* required */
    carom_column raz, rbz; /* required with arms */
    carom_column jt_x, jt_y, jt_z;
    carom_column surface_vx, surface_vy, surface_vz;
    carom_column jr_x, jr_y, jr_z;
    carom_output out_jt_x, out_jt_y, out_jt_z;
    carom_output out_jr_x, out_jr_y, out_jr_z;
    carom_output out_warm_jt_x, out_warm_jt_y, out_warm_jt_z;
    carom_output out_warm_jr_x, out_warm_jr_y, out_warm_jr_z;

    /* Integers, for the ordering "given". No moving body may have two contacts of one colour from 0
     * to 31. Those of any other colour are solved first, one at a time. */
    carom_column colour;

    /* Not for steps. It adds this times the impulse to the contact's velocity, along the normal and
     * the tangent, so that a packing has one set of forces. A spring has 1 / (stiffness * dt^2). */
    carom_column compliance;
} carom_contacts;

/* Independent impacts: row k of contacts joins row k of a and row k of b. */
typedef struct carom_pairs {
    size_t size;
    const carom_bodies *a, *b;
    const carom_contacts *contacts;
} carom_pairs;

/* Why a solve with a tolerance ended. */
typedef enum carom_verdict {
    CAROM_VERDICT_NONE = 0,       /* no tolerance is set, or the call was for pairs or a step */
    CAROM_VERDICT_CONVERGED = 1,  /* the residual of the stored answer meets the tolerance */
    CAROM_VERDICT_UNFINISHED = 2, /* the cap on sweeps came first */
    CAROM_VERDICT_STALLED = 3,    /* rounding allows no better; try double precision */
    CAROM_VERDICT_DIVERGING = 4   /* impulses grow steadily while the residual stands */
} carom_verdict;

/* What a solve did. The caller sets size. The strings are static. */
typedef struct carom_outcome {
    size_t size;
    const char *kernel, *schedule;
    const char *ordering; /* results are comparable bit for bit within one ordering */
    int threads;          /* as granted; a busy machine may leave fewer than planned */
    int pinned;           /* 1 if every thread ran where the placement put it */
    int sweeps;           /* or the sub-steps of a step */
    int converged;        /* 1 if a tolerance is set and the residual met it */
    double residual;      /* a velocity; NaN unless measured, or a tolerance is set */
    double energy_before, energy_after; /* kinetic; NaN unless measured */
    size_t colours;                     /* in use, the overflow aside */
    size_t overflow;                    /* contacts that found no colour */
    size_t bad_rows;                    /* pairs that were left alone */
    size_t manifolds;                   /* of several points, which count as one in `overflow` */
    const char *method;                 /* as carom_set_method names it, or "soft-step" */
    carom_type precision;
    carom_verdict verdict;
    /* What a relative residual is a share of: the fastest approach at any contact, after the kick
     * and before any impulse. NaN unless measured, or a relative tolerance is set. */
    double residual_scale;
    size_t growing_contact; /* if diverging, the row that grows fastest; else CAROM_NO_ROW */
    /* Under MPI: how many share the set, and whose row that is. Otherwise 1 and 0. The counts and
     * measures above are of the whole set, and the kernel, schedule and threads are this rank's. */
    int ranks, growing_rank;
} carom_outcome;

/* ---- Solving ---- */

typedef struct carom_solver carom_solver;

/* Reads the machine's topology, which takes about a millisecond: keep the solver. It also reads
 * CAROM_KERNEL and CAROM_PROFILE, and does not fail for what they hold: see carom_explain. */
CAROM_API carom_status carom_create(carom_solver **solver);
CAROM_API void carom_destroy(carom_solver *solver);

/* Reads who touches whom, who is fixed, which rows are used, which are round and which form
 * manifolds. Plan again when one changes. If the contacts have a separation, it plans for steps. */
CAROM_API carom_status carom_plan(carom_solver *solver, const carom_bodies *bodies,
                                  const carom_contacts *contacts);

/* Allocates nothing, and writes no output unless it succeeds. The outcome may be null. */
CAROM_API carom_status carom_solve(carom_solver *solver, const carom_bodies *bodies,
                                   const carom_contacts *contacts, carom_outcome *outcome);

/* Needs no plan. A bad row is left alone and the rest are solved: the status and the error are
 * those of the first bad row, and the outcome counts them all. */
CAROM_API carom_status carom_solve_pairs(carom_solver *solver, const carom_pairs *pairs,
                                         carom_outcome *outcome);

/* ---- Local problems ----
 * FCLIB's form, which has no bodies: u = W r + q, with Coulomb's law between u and r. A contact has
 * `dimensions` rows of q, r and u, of which the first is along its normal. The row of an error is
 * the contact. */

typedef struct carom_local_problem {
    size_t size;
    size_t count;   /* of contacts */
    int dimensions; /* 2 or 3 */
    /* Required: W, in compressed rows of square blocks, of which there are under 2^31. Contact k
     * has the blocks from starts[k] up to starts[k + 1], and their block_columns rise. The entries
     * are each block's in turn, row by row. W need not be symmetric, but its diagonal must be
     * positive. Along a tangent it may be 0, unless all are 0 at a contact that has friction. */
    carom_column starts, block_columns, entries;
    carom_column q;        /* required */
    carom_column friction; /* 0 or more, for each contact */
    carom_column r;        /* the warm start */
    carom_output out_r, out_u;
} carom_local_problem;

/* Reads where W has blocks. This and carom_plan each undo the other's plan. */
CAROM_API carom_status carom_plan_local(carom_solver *solver, const carom_local_problem *problem);
/* As carom_solve, with its methods, tolerances and verdicts. It measures no energy. */
CAROM_API carom_status carom_solve_local(carom_solver *solver, const carom_local_problem *problem,
                                         carom_outcome *outcome);

/* ---- Stepping ---- */

/* A sub-step is a warm start, a push, a move and a relaxation. The bounce follows the last. */
typedef enum carom_pass {
    CAROM_PASS_SWEEP = 0,      /* the one pass of a solve that is not a step */
    CAROM_PASS_WARM_START = 1, /* adds the sub-step's share of the kick, and the latest impulses */
    CAROM_PASS_PUSH = 2,       /* soft contacts push out of overlap */
    CAROM_PASS_MOVE = 3,
    CAROM_PASS_RELAX = 4, /* takes back the speed of the push, and adds friction */
    CAROM_PASS_BOUNCE = 5 /* restitution, with its friction; it sweeps until it settles */
} carom_pass;

/* A body part way through. It has moved by dx, dy and turn since the step began. */
typedef struct carom_body_state {
    double vx, vy, omega;
    double dx, dy, turn;
} carom_body_state;

typedef struct carom_body_state_3d {
    double v[3], omega[3];
    double move[3], turn[3];
} carom_body_state_3d;

/* Some of the bodies, with the caller's own room for their states. */
typedef struct carom_chosen_bodies {
    size_t size;
    size_t count;
    carom_column rows;              /* integers; the world's index may be among them */
    carom_body_state *states;       /* `count` of them */
    carom_body_state_3d *states_3d; /* in their place, for a 3D set */
} carom_chosen_bodies;

/* All the bodies, where they lie in the solver. The body of
 * row k starts places[k] * scale numbers into both arrays. In 2D it is x, y and the spin; in 3D it
 * is x, y and z, and from [4] the spin's three. Change only the velocities of moving bodies, and
 * leave [3] and [7] as they are. The pointers last for one step. */
typedef struct carom_body_arrays {
    void *velocities;
    const void *moves; /* since the step began */
    carom_type type;   /* of both: the solver's precision */
    const uint32_t *places;
    size_t scale;
} carom_body_arrays;

/* Joints stay the caller's. In each sub-step, its function is called with CAROM_PASS_WARM_START,
 * then CAROM_PASS_PUSH, then CAROM_PASS_RELAX, the last two just before the contacts' pass of that
 * name. It changes velocities, and returns 0; anything else ends the step. It runs on the calling
 * thread, in the caller's floating-point mode, while no task of ours is running. */
typedef struct carom_joints {
    size_t size;
    const carom_chosen_bodies *bodies;
    int (*solve)(void *context, carom_pass pass, double substep, carom_body_state *states);
    void *context;
    /* In place of `solve`, for a 3D set. */
    int (*solve_3d)(void *context, carom_pass pass, double substep, carom_body_state_3d *states);
    /* In place of both, and of `bodies`, for which the chosen ones are copied out and back. */
    int (*solve_in_place)(void *context, carom_pass pass, double substep,
                          const carom_body_arrays *bodies);
} carom_joints;

/* Steps by dt seconds, in soft sub-steps. Kicks are for the whole step. It allocates nothing after
 * a plan for steps, and writes no output unless it succeeds. Joints and the outcome may be null. */
CAROM_API carom_status carom_step(carom_solver *solver, const carom_bodies *bodies,
                                  const carom_contacts *contacts, double dt,
                                  const carom_joints *joints, carom_outcome *outcome);

/* ---- Bodies and manifolds that persist ----
 * They stay in the solver from step to step, so an engine hands over only what has changed. A call
 * that is refused changes nothing. Memory only grows, so a scene that has reached its size
 * allocates no more. In 2D a vector uses its first two entries, and what has one component (a spin,
 * an inertia, a speed or an impulse along the tangent) its first. */

typedef uint64_t carom_handle; /* never 0 */

/* A body's row, for joints, errors and captures. It lasts as long as the body. */
#define CAROM_ROW_OF(handle) ((size_t)(handle) & (CAROM_MAX_ROWS - 1))
#define CAROM_MAX_POINTS 4 /* in a manifold, and 2 in 2D */

/* The members are as the columns of carom_bodies. */
typedef struct carom_body {
    size_t size;
    double v[3], omega[3];
    double inv_mass;
    double inv_inertia[6];                           /* xx, yy, zz, xy, xz and yz, in world axes */
    double acceleration[3], angular_acceleration[3]; /* by gravity and forces, in every step */
    double linear_damping, angular_damping, max_speed, max_spin;
    unsigned locks;
} carom_body;

typedef struct carom_point {
    double arm_a[3], arm_b[3]; /* from each centre of mass */
    double separation;
    uint32_t id; /* it takes the warm start of the point that had this id, and its own first */
} carom_point;

/* Points that share two bodies and a normal. The members are as the columns of carom_contacts. */
typedef struct carom_manifold {
    size_t size;
    size_t count; /* of points. One with none stays, and does nothing. */
    double normal[3];
    double ra, rb; /* if either is not 0, there is one point, and these replace its arms */
    double friction, restitution, rolling_resistance;
    double surface_velocity[3];
    carom_point points[CAROM_MAX_POINTS];
} carom_manifold;

/* A point after the latest step. A new one has no impulses. */
typedef struct carom_point_state {
    double jn, jt[3], jr[3];                /* the step's whole impulse */
    double warm_jn, warm_jt[3], warm_jr[3]; /* the next step's warm start */
    double separation;
    double approach; /* the speed at which the gap was closing when the step began */
} carom_point_state;

/* Removes all that persists, and readies the solver for 2 or 3 dimensions in its present precision.
 * It must come before the calls below, other than carom_restore. */
CAROM_API carom_status carom_reset(carom_solver *solver, int dimensions);

CAROM_API carom_status carom_add_body(carom_solver *solver, const carom_body *body,
                                      carom_handle *handle);
/* `warm` may be null. Else it has each point's warm start, as when bodies wake. If the length of a
 * sub-step changes, the solver scales every warm start to it, this one included. */
CAROM_API carom_status carom_add_manifold(carom_solver *solver, carom_handle a, carom_handle b,
                                          const carom_manifold *manifold,
                                          const carom_point_state *warm, carom_handle *handle);
/* A body or a manifold. A body is refused while it has manifolds. */
CAROM_API carom_status carom_remove(carom_solver *solver, carom_handle handle);

/* Any threads may make these four calls at once, each on a handle of its own, while no other call
 * is running. One that succeeds leaves carom_last_error as it was; read that once all have
 * finished. A body that has manifolds cannot change between fixed and moving. A manifold that is
 * not set again keeps its normal and arms, and its separations follow its bodies to first order. So
 * set it again before they have moved far, or before a turn t makes an arm's length times t*t/2
 * matter. */
CAROM_API carom_status carom_set_body(carom_solver *solver, carom_handle handle,
                                      const carom_body *body);
CAROM_API carom_status carom_set_manifold(carom_solver *solver, carom_handle handle,
                                          const carom_manifold *manifold);
/* Its velocity, and how far the latest step moved it. */
CAROM_API carom_status carom_get_body(carom_solver *solver, carom_handle handle,
                                      carom_body_state_3d *state);
/* `points` has room for as many as the manifold has. */
CAROM_API carom_status carom_get_manifold(carom_solver *solver, carom_handle handle,
                                          carom_point_state *points);
/* A hint that this manifold will soon be set, which then waits less for memory. Give it before
 * colliding the pair. It may go with those four calls, takes any handle, and changes nothing. */
CAROM_API void carom_prefetch(const carom_solver *solver, carom_handle manifold);

/* As carom_step, on what persists. A manifold keeps its colour while it lives, so the bits follow
 * from the order of all the calls since the reset, but for the four above. A step that fails leaves
 * the bodies and the separations as they were, and drops the warm start. This and carom_plan share
 * the solver's memory, so each undoes the other's plan. */
CAROM_API carom_status carom_advance(carom_solver *solver, double dt, const carom_joints *joints,
                                     carom_outcome *outcome);

/* Writes all that persists, but no option. `*size` is the room in the buffer, and becomes the
 * snapshot's size. With a null buffer it does only that. */
CAROM_API carom_status carom_snapshot(carom_solver *solver, void *buffer, size_t *size);
/* Later steps have the bits that they had after the snapshot, and its handles serve again. It may
 * come from another solver or machine, but must have this release and precision. */
CAROM_API carom_status carom_restore(carom_solver *solver, const void *buffer, size_t size);

/* ---- An open solve ----
 * Begin loads the planned set, and applies the kick and the warm start: in a step, those of the
 * first sub-step. The caller then runs passes, and reaches bodies between them. Only carom_end
 * writes the outputs. A call that is refused changes nothing, and the solve stays open. */

CAROM_API carom_status carom_begin(carom_solver *solver, const carom_bodies *bodies,
                                   const carom_contacts *contacts);
CAROM_API carom_status carom_begin_step(carom_solver *solver, const carom_bodies *bodies,
                                        const carom_contacts *contacts, double dt);

/* A step's passes must come in their order. Only a sweep, a push or a relaxation may repeat. */
CAROM_API carom_status carom_run_pass(carom_solver *solver, carom_pass pass, int times);

CAROM_API carom_status carom_read_bodies(carom_solver *solver, const carom_chosen_bodies *bodies);
/* Takes the velocities alone, and passes over fixed bodies. In a step, the next warm start does not
 * repeat this change: a joint warm starts itself. */
CAROM_API carom_status carom_write_bodies(carom_solver *solver, const carom_chosen_bodies *bodies);

/* Not for a step. Reads the contacts' bias, and both restitutions, again. */
CAROM_API carom_status carom_change_biases(carom_solver *solver, const carom_contacts *contacts);

/* Takes the bodies and contacts that began it, and writes their outputs. The outcome may be null.
 * CAROM_OVERFLOW closes the solve too, with nothing written. */
CAROM_API carom_status carom_end(carom_solver *solver, const carom_bodies *bodies,
                                 const carom_contacts *contacts, carom_outcome *outcome);
/* Closes the solve, if one is open, and writes nothing. */
CAROM_API carom_status carom_cancel(carom_solver *solver);

/* ---- Capturing ---- */

/* These write the set and the options of the problem into a folder, whose parent must exist, for
 * `carom solve` to replay with the same bits and `carom tune` to race on. Call them before the
 * solve, which may overwrite its input. They need no plan, and write bad values as they are. */
CAROM_API carom_status carom_capture(carom_solver *solver, const carom_bodies *bodies,
                                     const carom_contacts *contacts, const char *folder);
CAROM_API carom_status carom_capture_pairs(carom_solver *solver, const carom_pairs *pairs,
                                           const char *folder);
/* Joints are the caller's, and are not captured. */
CAROM_API carom_status carom_capture_step(carom_solver *solver, const carom_bodies *bodies,
                                          const carom_contacts *contacts, double dt,
                                          const char *folder);

/* The next carom_advance. */
CAROM_API carom_status carom_capture_advance(carom_solver *solver, double dt, const char *folder);

/* ---- Errors ---- */

typedef struct carom_error {
    size_t size;
    carom_status status;
    const char *table;   /* the struct: "bodies", "contacts", "a", "b", "chosen", ..., or "" */
    const char *column;  /* a member's name, or "" */
    size_t row;          /* or CAROM_NO_ROW */
    const char *cause;   /* "friction is -1; it must be 0 or more" */
    const char *message; /* the place and the cause: "contacts row 7: friction is -1; ..." */
    int rank;            /* under MPI, the one that failed and whose row it is; otherwise 0 */
} carom_error;

/* Describes the solver's latest call, until its next. Never null. */
CAROM_API const carom_error *carom_last_error(const carom_solver *solver);
CAROM_API const char *carom_status_text(carom_status status);
/* "converged", "unfinished", "stalled", "diverging" or "none". */
CAROM_API const char *carom_verdict_name(carom_verdict verdict);

/* ---- Options of the problem ---- */

/* Default 8. With a tolerance, this is the cap. */
CAROM_API carom_status carom_set_sweeps(carom_solver *solver, int sweeps);
/* Stops once the residual is at most this velocity. Default 0: no tolerance. */
CAROM_API carom_status carom_set_tolerance(carom_solver *solver, double tolerance);
/* The same, as a share of the outcome's residual_scale. A solve stops at whichever tolerance it
 * meets first. If the scale is not above 0, the answer is no impulse at all. Default 0: none. */
CAROM_API carom_status carom_set_relative_tolerance(carom_solver *solver, double share);
/* How carom_solve sweeps. Null restores "gauss-seidel". "momentum" reaches a tolerance in far fewer
 * sweeps on a packing, and gives other bits. */
CAROM_API carom_status carom_set_method(carom_solver *solver, const char *name);
/* The type that the solver computes in: CAROM_FLOAT, the default, or CAROM_DOUBLE. Columns may
 * still have either. A change calls for a new plan. */
CAROM_API carom_status carom_set_precision(carom_solver *solver, carom_type precision);
/* Sweeps between tests of the tolerance. Default 8. */
CAROM_API carom_status carom_set_check_every(carom_solver *solver, int sweeps);
/* Restitution acts only where the normal velocity is below this. Default +infinity. */
CAROM_API carom_status carom_set_bounce_below(carom_solver *solver, double velocity);

/* Default 4. */
CAROM_API carom_status carom_set_substeps(carom_solver *solver, int substeps);
/* A step's contacts are springs of this frequency, but at most an eighth of the rate of sub-steps,
 * and twice as much at a fixed body. They push out of overlap no faster than push_speed. The
 * defaults suit metres and seconds: 30, 10 and 3. */
CAROM_API carom_status carom_set_softness(carom_solver *solver, double hertz, double damping_ratio,
                                          double push_speed);
/* In a step, restitution acts only where bodies approach or part faster than this. Default 1. */
CAROM_API carom_status carom_set_bounce_speed(carom_solver *solver, double speed);

/* The order in which bodies meet their contacts. Each gives other bits, and a change calls for a
 * new plan. Null restores the default: "hashed" for a step, and "greedy" for a solve.
 *
 * - "greedy" colours the contacts in the order of their rows.
 * - "manifold" does too, but solves two neighbouring 2D rows of arms together, as one manifold, if
 *   they have the same a, b and normal.
 * - "red-black" colours a large set on all threads.
 * - "hashed" does too, and gives the same bits in any order of the rows, if the bodies have an
 *   `id`. In a step, rows with the same a, b and normal form manifolds.
 * - "given" takes the contacts' `colour`. In a step, neighbouring rows with the same a, b, normal
 *   and colour form manifolds.
 *
 * Under "hashed", and between a default step and a default solve, a call plans again by itself
 * where a new plan would differ, and may then allocate. */
CAROM_API carom_status carom_set_ordering(carom_solver *solver, const char *name);
/* In a and b, this index stands for a fixed body at rest, which needs no row. In an unsigned
 * column, -1 is the largest value. Default CAROM_NO_WORLD. A change calls for a new plan. */
CAROM_API carom_status carom_set_world(carom_solver *solver, int64_t index);

enum { CAROM_MEASURE_RESIDUAL = 1, CAROM_MEASURE_ENERGY = 2, CAROM_MEASURE_SCALE = 4 };
/* Each costs a pass over the set, so the default is none. Pairs and steps have no residual. */
CAROM_API carom_status carom_set_measures(carom_solver *solver, unsigned measures);

/* ---- Options of speed ----
 * None changes a bit of the result, unless it names an inexact kernel. Null and 0 restore the
 * default, which suits the processor and the size of the set. A change calls for a new plan. */

typedef enum carom_placement {
    CAROM_PLACEMENT_NONE = 0,    /* threads are not pinned */
    CAROM_PLACEMENT_COMPACT = 1, /* on neighbouring cores */
    CAROM_PLACEMENT_SPREAD = 2   /* evenly over sockets and caches */
} carom_placement;

CAROM_API carom_status carom_set_kernel(carom_solver *solver, const char *name);
CAROM_API carom_status carom_set_schedule(carom_solver *solver, const char *name);
/* The default backs off to fewer threads while the machine is busy. A named count does not. */
CAROM_API carom_status carom_set_threads(carom_solver *solver, int threads);
CAROM_API carom_status carom_set_placement(carom_solver *solver, carom_placement placement);
/* About how many contacts the tiled schedule puts in a tile. It takes at least 64, and at least a
 * quarter of one layer across the set. */
CAROM_API carom_status carom_set_tile(carom_solver *solver, int contacts);

typedef void carom_task(void *work, int index);

/* The caller's own threads. The calling thread does all the work that they do not, so tasks may
 * start late, one after another, or never, at no cost but time. */
typedef struct carom_executor {
    size_t size;
    int workers; /* how many tasks can run at once, beside the calling thread */
    /* Queues task(work, index) for each index below `count`. What it returns goes to `wait`. */
    void *(*start)(void *context, carom_task *task, void *work, int count);
    /* Returns once none of those tasks is running, and none will start. */
    void (*wait)(void *context, void *started);
    void *context;
} carom_executor;

/* Uses these threads in place of OpenMP's. The struct is copied. */
CAROM_API carom_status carom_set_executor(carom_solver *solver, const carom_executor *executor);

/* Loads a profile that `carom tune` wrote, in place of CAROM_PROFILE's; null leaves none. It fills
 * in what the setters above and CAROM_KERNEL leave open. A file that is missing or damaged gives
 * CAROM_BAD_FILE, and one that lacks this machine CAROM_OK: either way the defaults then serve. */
CAROM_API carom_status carom_set_profile(carom_solver *solver, const char *path);

/* In a sentence: what the latest carom_plan or carom_solve_pairs chose, and why. It is for people,
 * and lasts until the solver's next call. */
CAROM_API const char *carom_explain(carom_solver *solver);

/* The names in this build, from index 0 until null. carom_set_kernel says if one cannot run. */
CAROM_API const char *carom_kernel_name(size_t index);
CAROM_API const char *carom_schedule_name(size_t index);
CAROM_API const char *carom_version(void);

#ifdef __cplusplus
}
#endif

/* ---- How the initialisers find a column's type ---- */

/* clang-format off */
#define CAROM_EACH_TYPE_(X) \
    X(float, CAROM_FLOAT) X(double, CAROM_DOUBLE) \
    X(CAROM_BOOL_, CAROM_UINT8) X(char, CAROM_INT8) \
    X(signed char, CAROM_INT8) X(unsigned char, CAROM_UINT8) \
    X(short, CAROM_INT16) X(unsigned short, CAROM_UINT16) \
    X(int, CAROM_INT32) X(unsigned, CAROM_UINT32) \
    X(long, sizeof(long) == 8 ? CAROM_INT64 : CAROM_INT32) \
    X(unsigned long, sizeof(long) == 8 ? CAROM_UINT64 : CAROM_UINT32) \
    X(long long, CAROM_INT64) X(unsigned long long, CAROM_UINT64)
#ifdef __cplusplus
#define CAROM_BOOL_ bool
#define CAROM_OVERLOAD_(type, code) \
    extern "C++" inline carom_type carom_type_of_(const type *) { return (code); }
CAROM_EACH_TYPE_(CAROM_OVERLOAD_)
#define CAROM_TYPE_OF(value) carom_type_of_(static_cast<decltype(&(value))>(nullptr))
#else
#define CAROM_BOOL_ _Bool
#define CAROM_ASSOCIATION_(type, code) , type: (code)
#define CAROM_TYPE_OF(value) _Generic((value) CAROM_EACH_TYPE_(CAROM_ASSOCIATION_))
#endif
/* clang-format on */

#endif

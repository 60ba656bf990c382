/* What the solver sees of a kernel. A kernel owns the layout of the contact storage; the solver
 * owns the memory, the threads and the order of the calls. */
#ifndef CAROM_KERNELS_INTERFACE_H
#define CAROM_KERNELS_INTERFACE_H

#include "columns.h"
#include "form.h"
#include "impact.h"
#include "precision.h"
#include "terms.h"
#include "traits.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A kernel has included real.h by now. To the solver, which serves both precisions, the arrays have
 * no type. */
#ifndef CAROM_KERNELS_REAL_H
typedef void real;
#endif

/* A kernel may read its lists of slots and bodies up to LOOK_AHEAD entries past its rows. */
enum { LOOK_AHEAD = 32, QUAD = 4 };

/* The processor's own prefetcher stops at each page, and starts late in a short batch. So a pass
 * asks for the storage and the ends this far ahead, and both have that much room to spare. */
enum { PREFETCH_SLOTS = 64 };

/* What one pass does to each contact. A model has loops for those that its law knows. */
enum update {
    UPDATE_NONE,
    UPDATE_WARM_START,
    UPDATE_SWEEP,
    UPDATE_PUSH,
    UPDATE_RELAX,
    UPDATE_BOUNCE, /* not a pass: see `sweep_bounce` below */
    UPDATES
};

enum { EVERY_UPDATE = (1 << UPDATES) - 1 };

/* What it may do first to each body's velocity v, and to the body in another array, u. */
enum body_update {
    BODIES_UNCHANGED,
    BODIES_EXTRAPOLATE, /* v += weight * (v - u), and u takes the old v */
    BODIES_SUBTRACT,    /* u = v - u */
    BODIES_RESTART,     /* the same, and then v is copied from `source` */
    /* These are for a step, and heed the bodies' limits if the network has any. */
    BODIES_REPEAT, /* u takes the damped v, and v becomes that plus the old v - u; then locks */
    BODIES_LOCK,   /* sets locked velocities to 0 */
    BODIES_CAP,    /* the same, and then caps; `initial` takes the change that a cap makes */
    BODIES_MOVE,   /* the same, and then u += weight * v */
    /* `initial` takes the change since `before_joints`, so that no warm start repeats it. This
       fails if it is not finite, or if a mass has changed. */
    BODIES_ACCEPT,
};

struct body_work {
    enum body_update update;
    real *other;
    double weight;
    const real *source;
};

/* A run of the caller's rows, as contiguous reals. Its length is a multiple of the kernel's
 * lanes: the solver repeats the last row to fill it. */
struct body_rows {
    /* In 3D, inv_inertia and the tensor are both here: it is the largest of the diagonal. */
    const real *in[BODY_COLUMNS];
    real *out[BODY_OUTPUTS];
};

struct contact_rows {
    const real *in[CONTACT_COLUMNS];
    real *out[CONTACT_OUTPUTS];
};

struct pair_rows {
    struct body_rows a, b;
    struct contact_rows contacts;
    double bounce_below;
    bool simple; /* no kick, bias, warm start, surface speed, beta or compliance; no bounce_below */
};

/* What the soft law needs to know of a step. */
struct substep {
    double length, inverse_length, kick_share;
    double soft, rate, wall_soft, wall_rate; /* each rate is already times its `soft` */
    double push_speed, bounce_speed;
    /* A contact may have rolling resistance, a restitution, and a surface speed. */
    bool rolls, bounces, drives;
    bool relaxed; /* this sub-step has had a relaxing pass already */
};

/* In a sweep of dynamic relaxation, each body holds about `gain` times its velocity. */
struct dynamic_relaxation {
    double gain;     /* 0 in any other sweep */
    double dilation; /* the fastest that slip may open a contact */
};

/* A network's bodies, and its contacts of one kind. In each array of bodies a body is one quad of
 * reals in 2D, and two in 3D: the linear one, then the angular. A quad is three velocities and an
 * inverse mass. A body is named by its index times QUAD, and a contact by its slot. */
struct network {
    real *state;   /* its first quad ends in the inverse mass */
    real *initial; /* before the latest kick; at first, its last quad ends in the inverse inertia */
    real *moves;   /* in a step; its last quad ends in the inverse inertia */
    real *tensors; /* for general contacts in 3D: the diagonal, then xy, xz and yz */
    /* Null unless a step has such limits. Each velocity has the factor that damps it, and the cap
     * on the vector that it is part of: infinite if there is none, and 0 if it is locked. */
    real *dampings, *caps;
    bool has_locks;
    real *before_joints; /* if not null, a step's work on bodies copies the new velocities here */
    real *before_step, *after_kick; /* for a step's bounce */
    atomic_bool *has_fast_contacts; /* set by `prepare` if a restitution acts anywhere */
    struct substep substep;
    struct dynamic_relaxation relaxation;
    double bounce_below;
    bool warm;
    bool has_surface_speed; /* and the model is rigid_2d */
    bool has_compliance;
    bool outgrows_cache; /* its storage does not fit in the core's own */
    bool scattered;      /* neighbouring rows lie far apart here, so transfers should prefetch */

    real *records;     /* null unless the contacts persist; see record.h */
    double warm_scale; /* this sub-step's length over that of their latest */

    /* The members above are the same for every kind. */
    const uint32_t *ends; /* bodies A and B of each slot */
    real *storage;
    real *compliances;   /* of each slot; apart, so that other sweeps never pay for it */
    size_t slots;        /* a multiple of the lanes */
    size_t point_stride; /* the slots from one point of a manifold to the next */
    /* If the contacts persist: where each slot's record lies, in the units of a body's name. */
    const uint32_t *record_of;
    /* A local problem's W. The rows of a block of slots are padded with zeros to one length, and
     * lie from one of `row_starts` to the next, counted in blocks of W. They go a block of W for
     * each lane at a time, entry by entry, and the diagonal comes first. For each of the others,
     * `ends` names the body that holds a copy of its column's impulse. Slot k has body k. */
    const real *blocks;
    const size_t *row_starts;
};

/* What one more update would ask of some contacts. The sums are of energies. Each term is rounded
 * to a whole number of units, so they are exact in any order. */
struct residuals {
    double largest; /* a velocity */
    /* The rest is measured only against a copy of earlier impulses, as `extrapolate` leaves one. */
    const real *earlier_impulses;
    double units_per_energy, most_units; /* a term is cut off at the second */
    double largest_term;                 /* as an energy */
    int64_t square;                      /* that change times itself */
    int64_t slope;                       /* that change times the one since the copy */
};

/* One contact part way through a solve. */
struct contact_progress {
    double jn, residual;
    double rounding; /* about the least residual that the precision can hold there */
    double work;     /* the impulse times g and its offset */
    double sprung;   /* with compliance, the size of the impulse, which is jn or more; else 0 */
    double yielding; /* the compliance over kn */
};

/* Contacts of one kind that follow each other in a cluster's bounce. */
struct bounce_run {
    const uint32_t *slots;
    size_t count;
    real *room;     /* a body's worth of reals for each point */
    bool is_packed; /* then the room has a place for each slot, and not for each of the run */
};

/* One contact of a local problem, with the normal's component first. */
struct local_contact {
    double r[3], u[3], q[3], friction;
};

typedef void slot_loop(const struct network *network, size_t begin, size_t end);

/* One kernel's loops for one kind of contact, in one model and precision. Ranges of slots are whole
 * blocks of `lanes` contacts, and take in all of a manifold's points. */
struct kind_loops {
    /* False if a value is out of range. */
    bool (*load_bodies)(const struct network *network, const struct body_rows *rows,
                        const uint32_t *bodies, size_t count);
    bool (*all_in_range)(enum value_range range, const real *values, size_t count);
    /* In 3D: whether the first row's tensor is one that the law accepts. */
    bool (*has_good_tensor)(const struct body_rows *row);
    /* Takes the first three reals of one quad of each body into three columns. */
    void (*store_bodies)(const real *quads, real *const *columns, const uint32_t *bodies,
                         size_t count);
    /* False only as BODIES_ACCEPT says. */
    bool (*work_on_bodies)(const struct network *network, const struct body_work *work,
                           size_t begin, size_t end);

    size_t (*storage_reals)(size_t slots);
    /* Makes any range of single points harmless, as padding must be. */
    slot_loop *clear;
    /* Files rows under their slots. False if a value is out of range. It must accept the rows of
     * other kinds too, though it need not make sense of them. */
    bool (*load)(const struct network *network, const struct contact_rows *rows,
                 const uint32_t *slots, size_t count);
    /* Turns what was filed into the law's constants. False if one overflows, or if a manifold's
     * normals differ. */
    bool (*prepare)(const struct network *network, size_t begin, size_t end);
    /* No two contacts of the range share a body. */
    slot_loop *in_blocks[UPDATES];
    /* One contact at a time, for any range of the overflow. */
    slot_loop *serially[UPDATES];
    /* The outputs of rolling may all be null. */
    void (*store)(const struct network *network, const struct contact_rows *rows,
                  const uint32_t *slots, size_t count);

    /* A model with sub-steps has these. */
    bool (*totals_are_finite)(const struct network *network, size_t begin, size_t end);
    /* Adds that bit to the byte of each slot that it holds for, and says whether there is one. */
    bool (*find_impacts)(const struct network *network, size_t begin, size_t end,
                         enum impact_sign impact, uint8_t *impacts);
    /* Sets each point's offset, keeps its totals, and returns the speed of the fastest impact. */
    double (*aim_bounce)(const struct network *network, const struct bounce_run *run);
    /* True if no impulse changed a speed by more than the rounding of the fastest. */
    bool (*sweep_bounce)(const struct network *network, const struct bounce_run *run,
                         double fastest);
    /* Adds twice the energy that the totals gave the bodies, beyond that of walls and kicks. */
    double (*add_work)(const struct network *network, const struct bounce_run *run, double sum);
    /* Moves the totals that share of the way to the kept ones. With `swaps`, it keeps them instead.
     */
    void (*move_totals)(const struct network *network, const struct bounce_run *run, double share,
                        bool swaps);
    /* Each slot of `packed` takes the contact at its origin. With `back`, it returns the impulses.
     */
    void (*copy_contacts)(const struct network *network, const uint32_t *origins,
                          const struct network *packed, bool back);
    /* As aim_bounce and sweep_bounce, a vector at a time: on all the slots, and on a range that
     * shares no body. Its last block may end in copies of its last contact. */
    double (*aim_packed)(const struct network *packed, real *room);
    void (*sweep_packed)(const struct network *packed, size_t begin, size_t end, double fastest,
                         bool *is_settled);

    /* It has these for contacts that persist. The first is `prepare`, from the slots' records and
     * from what their latest step left. The others move each point's history, as in record.h. */
    bool (*prepare_again)(const struct network *network, size_t begin, size_t end);
    void (*take_history)(const struct network *network, size_t slot, bool undoes, real *history);
    void (*put_history)(const struct network *network, size_t slot, const real *history);

    /* A rigid model has the rest. This gives a prepared point the bounce and bias of that row. */
    void (*change_bias)(const struct network *network, size_t slot, const struct contact_rows *rows,
                        size_t row);
    /* As BODIES_EXTRAPOLATE, on the impulses of any range. It applies nothing to the bodies. */
    void (*extrapolate)(const struct network *network, size_t begin, size_t end, real *earlier,
                        double weight);
    /* Copies the impulses, laid out as that leaves them, or with `back` restores them. */
    void (*copy_impulses)(const struct network *network, size_t begin, size_t end, real *copy,
                          bool back);
    /* Adds to what is there. */
    void (*measure_residuals)(const struct network *network, size_t begin, size_t end,
                              struct residuals *residuals);
    /* The largest -un, or 0, of the contacts that can move along their normals. */
    double (*fastest_approach)(const struct network *network, size_t begin, size_t end);
    struct contact_progress (*progress)(const struct network *network, size_t slot);
    /* A kind of one point has these two, the first only in `scalar`. */
    struct contact_terms (*terms)(const struct pair_rows *row);
    /* Returns the rows solved. It stops before a block that holds a bad row. */
    size_t (*solve_pairs)(const struct pair_rows *rows, size_t count);

    /* A local model has these, and of the others only those that a method's passes call. */
    size_t local_lanes; /* in a block, in this precision */
    void (*put_local)(const struct network *network, size_t slot,
                      const struct local_contact *given);
    slot_loop *find_velocities;
    /* Sets r, and u as it was last found. */
    void (*get_local)(const struct network *network, size_t slot, struct local_contact *found);
};

/* A mask has a bit for each kind. */
#define EACH_KIND(index, kinds) EACH_COLUMN (index, kinds)

/* Null where the build or the kernel has none. Kinds are in the order of the library's table. */
struct kernel_loops {
    const struct kind_loops *of[PRECISIONS][MODELS][MOST_KINDS];
};

#endif

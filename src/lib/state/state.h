/* A problem in the solver's own memory, on which a method runs passes.
 *
 * The steps: make the plan, and state_reserve; then for each solve state_load, any number
 * of state_run, and state_store. Those that take a dispatcher run on its leader. */
#ifndef CAROM_LIB_STATE_STATE_H
#define CAROM_LIB_STATE_STATE_H

#include "lib/kind/classify.h"
#include "lib/plan/clusters.h"
#include "lib/schedule/schedule.h"
#include "lib/select/variant.h"

/* The contacts of one kind. Its loops count slots from the kind's first. */
struct contact_store {
    const struct kind_loops *loops;
    struct network network;
    size_t points;
    uint32_t first_slot;
    size_t copy_offset; /* of its share of a copy of the impulses, in reals */
};

struct state {
    struct variant variant;
    const struct model *model; /* that its memory is laid out for */
    const struct space *space;
    enum precision precision;
    bool is_persistent; /* carom_advance laid it out, and not carom_plan */
    /* These are as planned. */
    unsigned given_kinds;
    column_mask geometry;
    int64_t world; /* the caller's index for it */
    struct plan plan;
    /* Null for a lone process. Otherwise the state is this rank's share of the set. */
    struct ranks *ranks;
    const struct sharing *sharing;
    size_t other_ranks_rows;  /* of contacts */
    struct clusters clusters; /* of a step's bounce, */
    real *bounce_room;        /* which keeps a body's worth of reals for each point */
    char *packing_room;       /* and packs its larger clusters here */
    size_t packing_bytes;
    size_t most_points;                    /* in a contact */
    real *dampings, *caps, *before_joints; /* a step lends these to the network if it needs them */
    _Atomic column_mask acting_limits;     /* those that were not all 0 in the latest load */

    /* All but the contacts. Each load and each run hands it on to the kinds' own. */
    struct network network;
    const struct kind_loops *body_loops;
    struct contact_store stores[MOST_KINDS];
    size_t copy_reals; /* in a copy of all the impulses */
    struct schedule_context schedule_context;
    struct pool pool;
    struct pool history; /* for the method's own use */
    /* If not null, the first pass calls this to load each tile's rows, while the cache can hold
     * them. */
    range_job *load_rows;
    void *load_context;
    bool prepared; /* the first pass after a load works out the contacts' constants, */
    bool warmed;   /* and applies the warm start */
    atomic_bool has_fast_contacts; /* see the network's */
};

/* Where a row lies. */
struct point {
    const struct contact_store *store;
    size_t slot;
};

static inline struct point point_of_row(const struct state *state, size_t row)
{
    const struct contact_store *store = &state->stores[plan_kind_of_row(&state->plan, row)];
    return (struct point){store, state->plan.row_slot[row] - store->first_slot};
}

static inline struct batch batch_within(const struct contact_store *store, struct batch batch)
{
    const uint32_t first = store->first_slot;
    return (struct batch){batch.begin - first, batch.padding - first, batch.end - first,
                          .kind = batch.kind};
}

static inline void clear_points(const struct contact_store *store, size_t begin, size_t end)
{
    for (size_t point = 0; point < store->points; point++)
        store->loops->clear(&store->network, begin + point * store->network.point_stride,
                            end + point * store->network.point_stride);
}

static inline size_t state_bytes(const struct state *state, size_t reals)
{
    return reals * precision_bytes(state->precision);
}

/* A real in one of the network's arrays. */
static inline void *state_address(const struct state *state, const real *array, size_t index)
{
    return real_address(state->precision, array, index);
}

static inline double state_value(const struct state *state, const real *array, size_t index)
{
    return real_at(state->precision, array, index);
}

/* In each of the network's arrays. */
static inline size_t body_reals(const struct state *state)
{
    return state->space->quads * QUAD;
}

/* Where a body starts in those arrays, in reals. */
static inline size_t body_offset(const struct state *state, size_t number)
{
    return number * (body_reals(state) / NUMBER_SCALE);
}

/* From there to one of its velocities. */
static inline size_t axis_offset(size_t axis)
{
    return axis < 3 ? axis : QUAD + (axis - 3);
}

/* The bodies, the void and the wall copies. */
static inline size_t state_bodies(const struct state *state)
{
    return plan_first_wall_copy(&state->plan) + state->plan.wall_copy_count;
}

static inline size_t body_array_bytes(const struct state *state)
{
    return state_bytes(state, state_bodies(state) * body_reals(state));
}

static inline size_t state_all_rows(const struct state *state)
{
    return state->plan.rows + state->other_ranks_rows;
}

/* Whether a sum over the whole set takes this rank's copy of a body. */
static inline bool state_counts_body(const struct state *state, size_t row)
{
    return !state->ranks || !(state->sharing->flags[row] & BODY_IS_COPY);
}

/* For a pass that changes the velocities. */
static inline struct halo_walk velocity_walk(const struct state *state)
{
    const size_t bytes = state_bytes(state, body_reals(state));
    return (struct halo_walk){state->ranks,
                              state->plan.halo,
                              state->network.state,
                              bytes,
                              state->plan.number,
                              bytes / NUMBER_SCALE,
                              0,
                              0};
}

/* Makes room for a plan that is arranged, in a model that the kernel has. False if out of memory,
 * and the pool says for what. */
bool state_reserve(struct state *state, const struct model *model, const struct topology *topology);

void state_share_network(struct state *state);

/* A page goes to the memory node of the thread that first writes to it. */
void state_touch_memory(struct state *state, struct dispatcher *dispatcher);

void state_release(struct state *state);

struct pass {
    enum update contacts;
    struct body_work bodies; /* comes first */
    /* If not null, a copy of the impulses, from which they are first extrapolated as the bodies
     * are. */
    real *earlier_impulses;
};

enum { MOST_PASSES = 64 };

/* Runs up to MOST_PASSES, after the warm start if that is still due. A schedule may overlap them,
 * so give it as many as are known. False if a row is refused, or its constants overflow. */
bool state_run(struct state *state, struct dispatcher *dispatcher, const struct pass *passes,
               int count);

/* Follows a step's last sub-step, and needs state_load_for_bounce. */
void state_bounce(struct state *state, struct dispatcher *dispatcher);

/* Visits each batch once, the overflow included, on the part that would run it. These return the
 * most that a visit does, or 0. */
typedef double batch_job(const struct contact_store *store, struct batch batch, void *context);
double state_visit_own(const struct state *state, struct part *part, batch_job *job, void *context);
double state_visit_all(const struct state *state, struct dispatcher *dispatcher, batch_job *job,
                       void *context);

/* Only works out the constants, so that the bodies can be seen before any impulse. */
bool state_prepare(struct state *state, struct dispatcher *dispatcher);

/* The rest are of the whole set, so all ranks call them. */

/* These three need a prepared state. Give the first zeros, or a copy and its units. Once the ranks
 * have stopped, the residual is NaN. */
void state_measure_residuals(struct state *state, struct dispatcher *dispatcher,
                             struct residuals *residuals);
double state_residual(struct state *state, struct dispatcher *dispatcher);
double state_fastest_approach(struct state *state, struct dispatcher *dispatcher);

/* Of the velocities in one of the network's arrays of bodies. */
double state_energy(const struct state *state, const real *velocities);

/* Of each rank's sum, which it uses up. */
double state_total(const struct state *state, struct exact_sum *sum);

#endif

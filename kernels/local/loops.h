/* All the loops of one kernel for a local problem, in one space and precision. To the solver it is
 * a network like any other, in which each contact has a body that holds a copy of its impulse. */
#ifndef CAROM_KERNELS_LOCAL_LOOPS_H
#define CAROM_KERNELS_LOCAL_LOOPS_H

#if DIMENSIONS == 3
#include "local_3d.h"
#else
#include "local_2d.h"
#endif

#include "../law/ranges.h"

#define EACH_VECTOR(at, net, begin, end)                                                           \
    for (struct slots at = part_of(net, begin, 0); (at).block < (end);                             \
         (at).lane = ((at).lane + VEC_WIDTH) % LANES, (at).block += (at).lane == 0 ? LANES : 0)

INLINE struct components load_impulse(struct slots at)
{
    return components_of(load_axial(at, FIELD_R));
}

INLINE struct components load_copied_impulse(struct slots at, const real *copy)
{
    struct axial r = {{vec_zero(), vec_zero(), vec_zero()}};
    EACH_INDEX (k, DIMENSIONS)
        r.along[k] = load_copy(at, copy, FIELD_R + k);
    return components_of(r);
}

INLINE struct correction contact_corrections(struct slots at)
{
    return correction_at(at, load_impulse(at), components_of(row_sum(false, at)));
}

INLINE vec contact_approaches(struct slots at)
{
    return -load_field(at, FIELD_Q);
}

INLINE double in_lane(vec x, size_t lane)
{
    real lanes[VEC_WIDTH];
    vec_store(lanes, x);
    return lanes[lane];
}

/* Rows are summed only a vector at a time. The work is that of q, for W r is the system's own. */
INLINE struct contact_progress contact_progress(struct slots alone)
{
    const struct slots at = part_of(alone.net, alone.block, alone.lane / VEC_WIDTH);
    const size_t lane = alone.lane % VEC_WIDTH;
    const struct axial sizes = row_sum(true, at);
    const vec size = sizes.along[0] + sizes.along[1] + sizes.along[2];
    struct contact_progress found = {.jn = *field_address(alone, FIELD_R),
                                     .residual =
                                         in_lane(residual_of(contact_corrections(at)), lane),
                                     .rounding = REAL_EPSILON * (in_lane(size, lane) + REAL_MIN)};
    EACH_INDEX (k, DIMENSIONS)
        found.work +=
            (double)*field_address(alone, FIELD_R + k) * *field_address(alone, FIELD_Q + k);
    return found;
}

#include "../loops/rigid.h"

static size_t storage_reals(size_t slots)
{
    return layout_reals(slots);
}

static void clear_slots(const struct network *net, size_t begin, size_t end)
{
    for (size_t slot = begin; slot < end; slot++)
        EACH_INDEX (field, FIELD_CONSTANTS)
            *field_address(lone_slot(net, slot), field) = 0;
}

static void put_local(const struct network *net, size_t slot, const struct local_contact *given)
{
    const struct slots at = lone_slot(net, slot);
    EACH_INDEX (k, DIMENSIONS) {
        *field_address(at, FIELD_R + k) = net->state[slot * QUAD + k] = (real)given->r[k];
        *field_address(at, FIELD_Q + k) = (real)given->q[k];
    }
    *field_address(at, FIELD_FRICTION) = (real)given->friction;
}

static void get_local(const struct network *net, size_t slot, struct local_contact *found)
{
    const struct slots at = lone_slot(net, slot);
    EACH_INDEX (k, DIMENSIONS) {
        found->r[k] = *field_address(at, FIELD_R + k) + (real)0;
        found->u[k] = *field_address(at, FIELD_U + k) + (real)0;
        found->q[k] = *field_address(at, FIELD_Q + k);
    }
    found->friction = *field_address(at, FIELD_FRICTION);
}

/* The library has checked the diagonal, and whatever overflows here spoils an impulse. */
static bool prepare(const struct network *net, size_t begin, size_t end)
{
    EACH_VECTOR (at, net, begin, end)
        prepare_contacts(at);
    return true;
}

INLINE struct axial update_impulse(struct slots at, struct components u)
{
    struct axial r = next_impulse(at, load_impulse(at), u);
    /* The law's maximum would turn an overflow into 0. This makes it a NaN for good. */
    r.along[0] = r.along[0] + vec_zero() * u.n;
    store_axial(at, FIELD_R, r);
    return r;
}

/* Each body holds about `gain` times its impulse, and takes that impulse's change. */
__attribute__((noinline)) static void relax(const struct network *shared, size_t begin, size_t end)
{
    const struct network net = *shared;
    const vec gain = vec_splat((real)net.relaxation.gain),
              most = vec_splat((real)(net.relaxation.gain * net.relaxation.dilation));
    EACH_VECTOR (at, &net, begin, end) {
        const struct axial before = load_axial(at, FIELD_R);
        struct axial q = load_axial(at, FIELD_Q), held = published(at);
        EACH_INDEX (k, DIMENSIONS)
            q.along[k] = gain * q.along[k];
        struct components u = components_of(add_row(false, at, q, held));
        if (net.relaxation.dilation > 0)
            u = dilated_at(at, components_of(before), u, most);
        const struct axial r = update_impulse(at, u);
        EACH_INDEX (k, DIMENSIONS)
            held.along[k] = held.along[k] + (r.along[k] - before.along[k]);
        publish(at, held);
    }
}

static void sweep(const struct network *shared, size_t begin, size_t end)
{
    if (shared->relaxation.gain != 0) {
        relax(shared, begin, end);
        return;
    }
    const struct network net = *shared;
    EACH_VECTOR (at, &net, begin, end)
        publish(at, update_impulse(at, components_of(row_sum(false, at))));
}

static void publish_all(const struct network *net, size_t begin, size_t end)
{
    EACH_VECTOR (at, net, begin, end)
        publish(at, load_axial(at, FIELD_R));
}

static void find_velocities(const struct network *net, size_t begin, size_t end)
{
    EACH_VECTOR (at, net, begin, end)
        store_axial(at, FIELD_U, row_sum(false, at));
}

static bool extrapolate_copies(const struct network *net, const struct body_work *work,
                               size_t begin, size_t end)
{
    real *now = net->state, *earlier = work->other;
    const real weight = (real)work->weight;
    size_t k = begin * QUAD;
    for (; k + VEC_WIDTH <= end * QUAD; k += VEC_WIDTH) {
        const vec r = vec_load(now + k), change = r - vec_load(earlier + k);
        vec_store(earlier + k, r);
        vec_store(now + k, r + vec_splat(weight) * change);
    }
    /* The rest of the last vector is the void, which stays 0. */
    return true;
}

const struct kind_loops LOOPS = {
    .work_on_bodies = extrapolate_copies,
    .storage_reals = storage_reals,
    .clear = clear_slots,
    .prepare = prepare,
    .in_blocks = {[UPDATE_WARM_START] = publish_all, [UPDATE_SWEEP] = sweep},
    .extrapolate = extrapolate_impulses,
    .copy_impulses = copy_impulses,
    .measure_residuals = measure_residuals,
    .fastest_approach = fastest_approach,
    .progress = progress_at,
    .local_lanes = LANES,
    .put_local = put_local,
    .get_local = get_local,
    .find_velocities = find_velocities,
};

#endif

/* The soft law in the plane. */
#ifndef CAROM_KERNELS_MODEL_SOFT_2D_H
#define CAROM_KERNELS_MODEL_SOFT_2D_H

#include "model.h"

#include "../law/soft_2d.h"

/* A large set is as fast as the few bytes that a pass reads, so the fields lie in groups: the rare
 * ones, with room for what is filed; those that a manifold's first point holds for both; those of
 * a push; and those that a relaxation adds. The gap is as the latest relaxing pass found it, which
 * spares the next push a gather. */
enum {
    FIELD_JR,
    FIELD_TOTAL_JR,
    FIELD_ROLLING,
    FIELD_RESTITUTION, /* 0 where it does not act */
    FIELD_SURFACE_SPEED,

    FIELD_NX = QUAD * (FORM == FORM_ROUND ? 3 : 4),
    FIELD_NY,
    FIELD_IA,
    FIELD_IB,
    FIELD_SOFT,
    FIELD_RATE,

    FIELD_JN,
    FIELD_GAP,
    FIELD_MN,
    FIELD_AN, /* a round contact lacks these two */
    FIELD_BN,

    FIELD_JT = FORM == FORM_ROUND ? FIELD_AN : FIELD_BN + 1,
    FIELD_TOTAL_JN,
    FIELD_TOTAL_JT,
    FIELD_MT,
    FIELD_AT,
    FIELD_BT,
    FIELD_FRICTION,
    FIELD_SEPARATION,
    FIELDS,
    CHANGING_FIELDS = 0 /* all of them are filed */
};

INLINE struct field_group group_of(size_t field)
{
    return field < FIELD_NX   ? (struct field_group){0, FIELD_NX}
           : field < FIELD_JN ? (struct field_group){FIELD_NX, FIELD_JN}
           : field < FIELD_JT ? (struct field_group){FIELD_JN, FIELD_JT}
                              : (struct field_group){FIELD_JT, FIELDS};
}

#include "soft.h"

enum { USUAL_OUTPUTS = OUT_JR, MODEL_OUTPUTS = CONTACT_OUTPUTS_2D };
enum { FILED_MATERIAL = FILED_GEOMETRY + 1, FILED_WARM_START, FILED_NORMAL_ARMS };

INLINE size_t field_count(void)
{
    return FIELDS;
}

INLINE size_t filed_quads(void)
{
    return (FORM == FORM_ROUND ? FILED_WARM_START : FILED_NORMAL_ARMS) + 1;
}

INLINE struct output model_output(size_t index)
{
    static const size_t fields[] = {
        [OUT_JN] = FIELD_TOTAL_JN, [OUT_JT] = FIELD_TOTAL_JT, [OUT_JR] = FIELD_TOTAL_JR,
        [OUT_WARM_JN] = FIELD_JN,  [OUT_WARM_JT] = FIELD_JT,  [OUT_WARM_JR] = FIELD_JR};
    return (struct output){fields[index], index};
}

INLINE vec sum_of_totals(struct slots at)
{
    return load_field(at, FIELD_TOTAL_JN) + load_field(at, FIELD_TOTAL_JT) +
           (at.net->substep.rolls ? load_field(at, FIELD_TOTAL_JR) : vec_zero());
}

INLINE mask file_contacts(const real *const *in, size_t k, struct quad *filed)
{
    const struct contact c = read_geometry(in, k);
    const struct material m = {input(in, CONTACT_FRICTION, k), input(in, CONTACT_RESTITUTION, k),
                               vec_zero(), vec_zero()};
    const struct components j = read_warm_start(in, k);
    const vec s = input(in, CONTACT_SEPARATION, k), speed = input(in, CONTACT_SURFACE_SPEED, k);
    const vec jr = input(in, CONTACT_JR, k), rolling = input(in, CONTACT_ROLLING_RESISTANCE, k);
    filed[FILED_GEOMETRY] = (struct quad){c.nx, c.ny, c.at, c.bt};
    filed[FILED_MATERIAL] = (struct quad){m.friction, m.restitution, s, speed};
    filed[FILED_WARM_START] = (struct quad){j.n, j.t, jr, rolling};
    filed[FILED_NORMAL_ARMS] = (struct quad){c.an, c.bn, c.an, c.bn};
    return mask_and(mask_and(contact_is_good(normal_squared(&c), m, true), warm_start_is_good(j)),
                    mask_and(mask_and(is_finite(s), is_finite(speed)),
                             mask_and(is_finite(jr), is_finite_not_negative(rolling))));
}

INLINE bool load_impulses(const struct network *net, const real *const *in, const uint32_t *slots,
                          size_t count)
{
    (void)net, (void)in, (void)slots, (void)count;
    return true;
}

INLINE void prepare_shared(struct slots at, struct quad geometry, const struct given_ends *ends)
{
    store_field(at, FIELD_NX, geometry.x);
    store_field(at, FIELD_NY, geometry.y);
    store_field(at, FIELD_IA, ends->ia);
    store_field(at, FIELD_IB, ends->ib);
    store_spring(at, ends->a.m + ends->ia, ends->b.m + ends->ib);
}

INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const vec zero = vec_zero(), one = vec_splat(1.0f);
    const struct quad f = filed[FILED_MATERIAL], j = filed[FILED_WARM_START];
    struct contact c = filed_geometry(filed, FILED_NORMAL_ARMS);
    const struct components g0 = relative_velocity(FORM, &c, ends->a, ends->b);
    struct stiffness k =
        stiffness_of(FORM, &c, ends->a.m, ends->ia, ends->b.m, ends->ib, no_compliance());
    if (at.point > 0)
        k.live = mask_and(k.live, vec_less(zero, normal_size(filed[FILED_GEOMETRY])));
    else
        prepare_shared(at, filed[FILED_GEOMETRY], ends);

    const mask slides = mask_and(k.live, vec_at_most(vec_splat(REAL_MIN), k.kt));
    store_field(at, FIELD_JN, vec_select(k.live, j.x, zero));
    store_field(at, FIELD_GAP, f.z);
    store_field(at, FIELD_JT, vec_select(slides, j.y, zero));
    store_field(at, FIELD_TOTAL_JN, zero);
    store_field(at, FIELD_TOTAL_JT, zero);
    store_field(at, FIELD_MN, vec_select(k.live, one / k.kn, zero));
    store_field(at, FIELD_MT, vec_select(slides, one / k.kt, zero));
    store_field(at, FIELD_AT, c.at);
    store_field(at, FIELD_BT, c.bt);
    store_field(at, FIELD_FRICTION,
                usable_friction(FORM, f.x, ends->a.m + ends->b.m, ends->ia, ends->ib));
    store_field(at, FIELD_SEPARATION, f.z);
    if (at.net->substep.bounces)
        store_restitution(at, f.y, g0.n, k.live);
    if (at.net->substep.drives)
        store_field(at, FIELD_SURFACE_SPEED, f.w);
    if (at.net->substep.rolls || at.net->substep.bounces) {
        const mask rolls =
            mask_and(k.live, mask_and(vec_less(zero, j.w), vec_less(zero, ends->ia + ends->ib)));
        store_field(at, FIELD_JR, vec_select(rolls, j.z, zero));
        store_field(at, FIELD_TOTAL_JR, zero);
        store_field(at, FIELD_ROLLING, vec_select(rolls, j.w, zero));
    }
    if (FORM != FORM_ROUND) {
        store_field(at, FIELD_AN, c.an);
        store_field(at, FIELD_BN, c.bn);
    }
    return is_finite(overflow_witness(k, g0));
}

#endif

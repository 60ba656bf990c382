/* What every 3D contact files, and how it reaches its fields. A model first defines FIELD_JN,
 * FIELD_JT (three fields), FIELD_MN, FIELD_MT and FIELD_MU. */
#ifndef CAROM_KERNELS_MODEL_FILING_3D_H
#define CAROM_KERNELS_MODEL_FILING_3D_H

INLINE struct vec3 load_vector(struct slots at, size_t x)
{
    return (struct vec3){load_field(at, x), load_field(at, x + 1), load_field(at, x + 2)};
}

INLINE void store_vector(struct slots at, size_t x, struct vec3 value)
{
    store_field(at, x, value.x);
    store_field(at, x + 1, value.y);
    store_field(at, x + 2, value.z);
}

INLINE struct tensor load_tensor(struct slots at, size_t xx)
{
    const struct vec3 on = load_vector(at, xx), off = load_vector(at, xx + 3);
    return (struct tensor){on.x, on.y, on.z, off.x, off.y, off.z};
}

INLINE void store_tensor(struct slots at, size_t xx, struct tensor t)
{
    store_vector(at, xx, (struct vec3){t.xx, t.yy, t.zz});
    store_vector(at, xx + 3, (struct vec3){t.xy, t.xz, t.yz});
}

INLINE void store_masses(struct slots at, const struct masses *masses)
{
    store_field(at, FIELD_MN, masses->mn);
    store_field(at, FIELD_MT, masses->mt);
    store_field(at, FIELD_MU, masses->mu);
}

INLINE struct components load_impulse(struct slots at)
{
    return (struct components){load_field(at, FIELD_JN), load_vector(at, FIELD_JT)};
}

INLINE void store_impulse(struct slots at, struct components j)
{
    store_field(at, FIELD_JN, j.n);
    store_vector(at, FIELD_JT, j.t);
}

/* What waits between the load and the first pass. */
struct filed_contact {
    struct geometry geometry;
    struct vec3 surface;
    vec friction, restitution;
    vec own[2]; /* the model's */
};

INLINE size_t filed_quads(void)
{
    return FORM == FORM_ROUND ? 3 : 4;
}

INLINE mask file_with(const real *const *in, size_t k, vec first, vec second, struct quad *filed)
{
    const struct geometry c = read_geometry(in, k);
    const vec restitution = input(in, CONTACT_RESTITUTION, k);
    filed[0] = quad_with(c.n, input(in, CONTACT_FRICTION, k));
    filed[1] = quad_with(input_vector(in, CONTACT_SURFACE_VX, k), first);
    filed[2] =
        quad_with(FORM == FORM_ROUND ? (struct vec3){c.ra, c.rb, restitution} : c.arm_a, second);
    filed[3] = quad_with(c.arm_b, restitution);
    return three_are_finite(in, CONTACT_SURFACE_VX, k);
}

INLINE struct filed_contact unfile(const struct quad *filed)
{
    const struct quad last = filed[filed_quads() - 1];
    return (struct filed_contact){
        {vec3_of(filed[0]), last.x, last.y, vec3_of(filed[2]), vec3_of(last)},
        vec3_of(filed[1]),
        filed[0].w,
        FORM == FORM_ROUND ? last.z : last.w,
        {filed[1].w, filed[2].w}};
}

/* Straight into their fields, where nothing is filed. */
INLINE bool load_warm_start(const struct network *net, const real *const *in, const uint32_t *slots,
                            size_t count)
{
    mask good = mask_true();
    for (size_t k = 0; k < count; k += VEC_WIDTH)
        good = mask_and(good, warm_start_is_good(read_warm_start(in, k)));
    for (size_t k = 0; k < count; k++) {
        const struct slots at = lone_slot(net, slots[k]);
        *field_address(at, FIELD_JN) = in[CONTACT_JN][k];
        EACH_INDEX (axis, 3)
            *field_address(at, FIELD_JT + axis) = in[CONTACT_JT_X + axis][k];
    }
    return mask_all(good);
}

#endif

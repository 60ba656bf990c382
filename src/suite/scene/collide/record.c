#include "record.h"

/* A wall that cannot turn needs no arm, so discs or spheres in a box keep the leaner form. */
static bool needs_arms(const struct set *set)
{
    struct reals velocity[MOTION_VALUES];
    list_velocities(set, velocity);
    const bool may_be_flat = DIMENSIONS == 3 || set->shape[SHAPE_LENGTH];
    for (size_t body = 0; may_be_flat && body < set->bodies; body++)
        if (has_flat_side(set, body) && (set_body_value(set, BODY_INV_INERTIA, body) > 0 ||
                                         spin_rate(motion_of(velocity, body)) != 0))
            return true;
    return false;
}

bool clear_contacts(struct set *set, size_t room, unsigned columns, struct failure *failure)
{
    const unsigned arms = needs_arms(set) ? ARM_COLUMNS : ROUND_COLUMNS;
    set_drop_contact_columns(set, (ARM_COLUMNS | ROUND_COLUMNS) & ~arms);
    set->contacts = 0;
    return set_reserve_contacts(set, room,
                                (NORMAL_COLUMNS | arms | columns) & SPACE.contact_columns) ||
           FAIL(failure, "out of memory for %zu contacts", room);
}

static inline void put(struct set *set, enum contact_column column, size_t row, double value)
{
    reals_put(set->contact[column], row, set_round(set, value) + 0.0);
}

void record_contact(struct set *set, uint32_t a, uint32_t b, const struct contact_point *contact)
{
    const size_t row = set->contacts++;
    set->a[row] = a;
    set->b[row] = b;
    EACH_AXIS (k)
        put(set, SPACE.normal[k], row, component(contact->normal, k));
    if (reals_present(set->contact[CONTACT_RA])) {
        put(set, CONTACT_RA, row, contact->ra);
        put(set, CONTACT_RB, row, contact->rb);
        return;
    }
    EACH_AXIS (k) {
        put(set, SPACE.arm_a[k], row, component(contact->arm_a, k));
        put(set, SPACE.arm_b[k], row, component(contact->arm_b, k));
    }
}

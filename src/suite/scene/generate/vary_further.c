#include "vary_further.h"

#include <inttypes.h>
#include <stdio.h>

static bool add_ids(struct set *set, struct random *random)
{
    enum { ID_BYTES = sizeof "18446744073709551615" };
    if (!set_reserve_id_numbers(set) || !(set->id = calloc(set->bodies + 1, sizeof *set->id)))
        return false;
    for (size_t body = 0; body < set->bodies; body++) {
        set->id_number[body] = random_bits(random); /* which never repeats */
        if (!(set->id[body] = malloc(ID_BYTES)))
            return false;
        snprintf(set->id[body], ID_BYTES, "%" PRIu64, set->id_number[body]);
    }
    return true;
}

/* One body in three has each. The speeds are about 1, so most caps bind. */
static bool add_limits(struct set *set, struct random *random)
{
    if (!set_reserve_bodies(set, set->bodies, 0, LIMIT_COLUMNS))
        return false;
    for (size_t body = 0; body < set->bodies; body++) {
        EACH_COLUMN (k, LIMIT_COLUMNS) {
            const double value = k == BODY_LOCKS ? random_below(random, 2 * CAROM_LOCK_TURN_Z)
                                 : k == BODY_MAX_SPEED || k == BODY_MAX_SPIN
                                     ? random_between(random, 0.1, 1)
                                     : random_between(random, 0, 20);
            reals_put(set->body[k], body, random_below(random, 3) == 0 ? value : 0);
        }
    }
    return true;
}

static bool follows_its_pair(const struct set *set, size_t row)
{
    return row > 0 && set->a[row] == set->a[row - 1] && set->b[row] == set->b[row - 1];
}

static void swap_rows(struct set *set, size_t x, size_t y)
{
    const uint32_t a = set->a[x], b = set->b[x];
    set->a[x] = set->a[y];
    set->b[x] = set->b[y];
    set->a[y] = a;
    set->b[y] = b;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++) {
        const double value = set_contact_value(set, k, x);
        if (!reals_present(set->contact[k]))
            continue;
        reals_put(set->contact[k], x, set_contact_value(set, k, y));
        reals_put(set->contact[k], y, value);
    }
}

static void make_and_part_faces(struct set *set, struct random *random)
{
    for (size_t row = 0; row < set->contacts; row++)
        EACH_COLUMN (
            k, follows_its_pair(set, row) ? NORMAL_COLUMNS & set_space(set)->contact_columns : 0)
            reals_put(set->contact[k], row, set_contact_value(set, k, row - 1));
    for (size_t row = 0; row < set->contacts; row += 11)
        swap_rows(set, row, random_below(random, set->contacts));
}

/* Whether `given` would join it to the row before, if they had one colour and there were room. */
static bool could_join(const struct set *set, size_t row)
{
    bool could = procedure_of(set)->moves && follows_its_pair(set, row) &&
                 (set_has_tensors(set) || (!set_is_round(set, row) && !set_is_round(set, row - 1)));
    EACH_COLUMN (k, could ? NORMAL_COLUMNS : 0)
        could &= set_contact_value(set, k, row) == set_contact_value(set, k, row - 1);
    return could;
}

/* Each contact draws a colour, and keeps it if it is free. The rest are the overflow, above 31 or
 * below 0. A few faces are parted by their colours alone. */
static bool add_colours(struct set *set, struct random *random)
{
    uint32_t *taken = calloc(set->bodies + 1, sizeof *taken);
    const size_t most_points = set->space == SPACE_2D ? 2 : CAROM_MAX_POINTS;
    const bool good = taken && set_reserve_colours(set);
    for (size_t row = 0, points = 0; good && row < set->contacts; row++) {
        const uint32_t a = set->a[row], b = set->b[row], colour = random_below(random, COLOURS);
        if (++points <= most_points && colour > 0 && could_join(set, row)) {
            set->colour[row] = set->colour[row - 1];
            continue;
        }
        points = 1;
        const bool is_free =
            !((taken[a] | taken[b]) >> colour & 1) && (row == 0 || set->colour[row - 1] != colour);
        set->colour[row] = is_free      ? colour
                           : colour % 2 ? COLOURS + (int64_t)row
                                        : -1 - (int64_t)row;
        taken[a] |= is_free && !set_is_fixed(set, a) ? 1u << colour : 0;
        taken[b] |= is_free && !set_is_fixed(set, b) ? 1u << colour : 0;
    }
    free(taken);
    return good;
}

bool vary_further(struct set *set, struct random *random)
{
    const struct procedure *procedure = procedure_of(set);
    if (procedure->moves)
        make_and_part_faces(set, random);
    return !procedure->is_planned || (add_ids(set, random) && add_colours(set, random) &&
                                      (!procedure->moves || add_limits(set, random)));
}

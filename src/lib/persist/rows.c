#include "rows.h"

#include "columns.h"
#include "layout.h"
#include "lib/state/diagnose.h"
#include "manifolds.h"

/* A point as a row of contacts. */
static void list_values(const struct space *space, enum precision precision, const real *record,
                        bool has_radii, const real *history, size_t point, double *values)
{
    const size_t dimensions = space->dimensions;
    for (size_t k = 0; k < dimensions; k++) {
        values[space->normal[k]] = real_at(precision, record, RECORD_NORMAL + k);
        values[space->arm_a[k]] =
            has_radii ? 0 : real_at(precision, record, record_arm(dimensions, point, 0) + k);
        values[space->arm_b[k]] =
            has_radii ? 0 : real_at(precision, record, record_arm(dimensions, point, 1) + k);
    }
    for (size_t k = 0; k + 1 < space->impulses; k++)
        values[space->surface[k]] = real_at(precision, record, record_surface(dimensions) + k);
    values[CONTACT_FRICTION] = real_at(precision, record, RECORD_FRICTION);
    values[CONTACT_RESTITUTION] = real_at(precision, record, RECORD_RESTITUTION);
    values[CONTACT_ROLLING_RESISTANCE] = real_at(precision, record, RECORD_ROLLING);
    values[CONTACT_RA] = has_radii ? real_at(precision, record, record_radius(dimensions, 0)) : 0;
    values[CONTACT_RB] = has_radii ? real_at(precision, record, record_radius(dimensions, 1)) : 0;
    values[CONTACT_SEPARATION] = gap_of(precision, dimensions, record, history, point);
    for (size_t k = 0; k < history_impulses(dimensions); k++)
        values[k < space->impulses ? space->impulse[k] : space->rolling[k - space->impulses]] =
            real_at(precision, history, HISTORY_WARM + k);
}

static column_mask columns_of(const struct space *space)
{
    return space->contact_columns & model_for(space, true)->contact_columns;
}

carom_status manifold_check(const struct persistent *self, const carom_manifold *manifold,
                            const carom_point_state *warm, size_t row, struct error *error)
{
    static const char table[] = "manifolds";
    const struct space *space = self->space;
    const size_t most = is_round(manifold) ? 1 : most_points(space);
    if (manifold->count > most)
        return error_set(error, CAROM_BAD_VALUE, (struct place){table, "count", row},
                         "count is %zu; %s at most %zu", manifold->count,
                         most == 1 ? "with radii it must be" : "in this space it must be", most);
    double record[MOST_RECORD_REALS], history[MOST_HISTORY_REALS] = {0}, values[CONTACT_COLUMNS];
    carom_contacts contacts = {.size = sizeof contacts, .count = row + 1};
    EACH_COLUMN (k, columns_of(space))
        *contact_input(&contacts, k) = (carom_column)CAROM_SHARED(&values[k]);
    struct contact_table rows;
    struct error found;
    carom_status status = contact_table_open(&rows, &contacts, self->precision, error);
    for (size_t point = 0; point < manifold->count && status == CAROM_OK; point++) {
        history[HISTORY_GAP] = manifold->points[point].separation;
        point_as_doubles(space, manifold, warm ? &warm[point] : NULL, record, history);
        list_values(space, PRECISION_DOUBLE, record, is_round(manifold), history, point, values);
        if (diagnose_contact(&rows, row, &found) != CAROM_OK)
            status =
                error_set(error, CAROM_BAD_VALUE, (struct place){table, found.public.column, row},
                          "at point %zu, %s", point, found.public.cause);
    }
    return status;
}

struct row {
    double values[CONTACT_COLUMNS];
    uint32_t a, b;
    int colour;
};

void *manifolds_as_rows(const struct persistent *self, const struct state *state, double substep,
                        carom_contacts *contacts)
{
    const struct space *space = self->space;
    const struct manifold_head *heads = MANIFOLD_ARRAY(self, struct manifold_head, HEADS);
    const double scale = real_rounded(self->precision, warm_scale(self, substep));
    struct row *rows = memory_allocate(self->coloured * most_points(space) * sizeof *rows);
    if (!rows)
        return NULL;
    *contacts = (carom_contacts){.size = sizeof *contacts,
                                 .a = CAROM_MEMBER(rows, a),
                                 .b = CAROM_MEMBER(rows, b),
                                 .colour = CAROM_MEMBER(rows, colour)};
    column_mask geometry = 0;
    for (size_t row = 1, overflow = 0; row < self->manifolds.rows; row++) {
        const struct manifold_head *head = &heads[row];
        const int colour = MANIFOLD_ARRAY(self, uint8_t, MARKS)[row] & MARK_COLOUR;
        double history[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
        if (!has_colour(self, row))
            continue;
        history_copy(self, state, row, history);
        geometry |= head->is_round ? ROUND_COLUMNS : ARM_COLUMNS;
        overflow += colour == OVERFLOW_COLOUR;
        for (size_t point = 0; point < head->count; point++) {
            struct row *own = &rows[contacts->count++];
            /* Two values take turns, so that neighbours in the overflow stay apart. */
            *own = (struct row){.a = head->a,
                                .b = head->b,
                                .colour = colour < COLOURS ? colour : (int)(overflow % 2) - 2};
            list_values(
                space, self->precision, row_in(&self->manifolds, MANIFOLD_ARRAY_RECORDS, row),
                head->is_round,
                real_address(self->precision, history, point * history_reals(space->dimensions)),
                point, own->values);
            EACH_COLUMN (k, columns_of(space) & (WARM_COLUMNS | COLUMN(CONTACT_JR) |
                                                 COLUMNS(CONTACT_JR_X, CONTACT_JR_Z)))
                own->values[k] *= scale;
        }
    }
    EACH_COLUMN (k, columns_of(space) & (geometry | ~(ROUND_COLUMNS | ARM_COLUMNS)))
        *contact_input(contacts, k) = (carom_column)CAROM_MEMBER(rows, values[k]);
    return rows;
}

#include "manifolds.h"

#include "columns.h"
#include "layout.h"
#include "lib/state/diagnose.h"

#include <math.h>
#include <string.h>

static inline bool is_round(const carom_manifold *manifold)
{
    return manifold->ra != 0 || manifold->rb != 0;
}

static inline bool looks_good(const carom_manifold *m, size_t dimensions)
{
    if (m->count == 0 || m->count > (is_round(m) ? 1 : 2 * (dimensions - 1)))
        return m->count == 0;
    double square = 0, sum = (fabs(m->ra) + fabs(m->rb)) + m->rolling_resistance;
    for (size_t k = 0; k < dimensions; k++) {
        square += m->normal[k] * m->normal[k];
        sum += fabs(m->surface_velocity[k]);
    }
    for (const carom_point *point = m->points; point < m->points + m->count; point++) {
        double own = fabs(point->separation);
        for (size_t k = 0; k < dimensions; k++)
            own += fabs(point->arm_a[k]) + fabs(point->arm_b[k]);
        sum += own;
    }
    return fabs(square - 1) <= 1e-4 && sum <= FLT_MAX && m->friction >= 0 && m->restitution >= 0 &&
           m->restitution <= 1 && m->rolling_resistance >= 0;
}

bool manifold_looks_good(const struct persistent *self, const carom_manifold *manifold)
{
    return self->space == &space_2d ? looks_good(manifold, 2) : looks_good(manifold, 3);
}

bool warm_start_looks_good(const carom_point_state *warm, size_t count)
{
    bool good = true;
    for (const carom_point_state *point = warm; point < warm + count; point++) {
        double sum = point->warm_jn;
        for (size_t k = 0; k < 3; k++)
            sum += fabs(point->warm_jt[k]) + fabs(point->warm_jr[k]);
        good &= point->warm_jn >= 0 && sum <= FLT_MAX;
    }
    return good;
}

static inline void write_record(enum precision precision, size_t dimensions,
                                const carom_manifold *m, real *record)
{
    memset(record, 0, record_reals(dimensions) * precision_bytes(precision));
    if (m->count == 0)
        return;
    for (size_t k = 0; k < dimensions; k++)
        real_put(precision, record, RECORD_NORMAL + k, m->normal[k]);
    for (size_t k = 0; k < (dimensions == 2 ? 1 : 3); k++)
        real_put(precision, record, record_surface(dimensions) + k, m->surface_velocity[k]);
    real_put(precision, record, RECORD_FRICTION, m->friction);
    real_put(precision, record, RECORD_RESTITUTION, m->restitution);
    real_put(precision, record, RECORD_ROLLING, m->rolling_resistance);
    real_put(precision, record, record_radius(dimensions, 0), m->ra);
    real_put(precision, record, record_radius(dimensions, 1), m->rb);
    real_put(precision, record, record_gap(dimensions, 0), m->points[0].separation);
    if (dimensions == 3)
        real_put(precision, record, RECORD_COUNT, (double)m->count);
    for (size_t point = 0; point < (is_round(m) ? 0 : m->count); point++) {
        real_put(precision, record, record_gap(dimensions, point), m->points[point].separation);
        for (size_t k = 0; k < dimensions; k++) {
            real_put(precision, record, record_arm(dimensions, point, 0) + k,
                     m->points[point].arm_a[k]);
            real_put(precision, record, record_arm(dimensions, point, 1) + k,
                     m->points[point].arm_b[k]);
        }
    }
}

/* One of a list of impulses in a point's state: the warm start's list, and then the totals'. */
static double *impulse_in(carom_point_state *state, const struct space *space, size_t k)
{
    const size_t impulses = history_impulses(space->dimensions), own = k % impulses;
    if (own == 0)
        return k < impulses ? &state->warm_jn : &state->jn;
    if (own < space->impulses)
        return (k < impulses ? state->warm_jt : state->jt) + (own - 1);
    return (k < impulses ? state->warm_jr : state->jr) + (own - space->impulses);
}

static void write_warm_start(const struct space *space, enum precision precision,
                             carom_point_state warm, real *history)
{
    for (size_t k = 0; k < history_impulses(space->dimensions); k++)
        real_put(precision, history, HISTORY_WARM + k, *impulse_in(&warm, space, k));
}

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
    const double given = real_at(precision, record, record_gap(dimensions, point));
    values[CONTACT_SEPARATION] = isnan(given) ? real_at(precision, history, HISTORY_GAP) : given;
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
    write_record(PRECISION_DOUBLE, space->dimensions, manifold, record);
    carom_contacts contacts = {.size = sizeof contacts, .count = row + 1};
    EACH_COLUMN (k, columns_of(space))
        *contact_input(&contacts, k) = (carom_column)CAROM_SHARED(&values[k]);
    struct contact_table rows;
    struct error found;
    carom_status status = contact_table_open(&rows, &contacts, self->precision, error);
    for (size_t point = 0; point < manifold->count && status == CAROM_OK; point++) {
        history[HISTORY_GAP] = manifold->points[point].separation;
        if (warm)
            write_warm_start(space, PRECISION_DOUBLE, warm[point], history);
        list_values(space, PRECISION_DOUBLE, record, is_round(manifold), history, point, values);
        if (diagnose_contact(&rows, row, &found) != CAROM_OK)
            status =
                error_set(error, CAROM_BAD_VALUE, (struct place){table, found.public.column, row},
                          "at point %zu, %s", point, found.public.cause);
    }
    return status;
}

/* Each point takes the history of an old one with its id, and of the one in its own place first. */
static inline void follow_ids(const struct manifold_head *old, const carom_manifold *manifold,
                              size_t point_bytes, size_t points, char *history)
{
    double earlier[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
    memcpy(earlier, history, points * point_bytes);
    unsigned staying = 0;
    for (size_t k = 0; k < old->count && k < manifold->count; k++)
        staying |= (unsigned)(old->ids[k] == manifold->points[k].id) << k;
    unsigned taken = staying;
    for (size_t k = 0; k < points; k++) {
        if (staying >> k & 1)
            continue;
        size_t from = k < manifold->count ? 0 : old->count;
        while (from < old->count && (old->ids[from] != manifold->points[k].id || taken >> from & 1))
            from++;
        if (from < old->count)
            memcpy(history + k * point_bytes, (char *)earlier + from * point_bytes, point_bytes);
        else
            memset(history + k * point_bytes, 0, point_bytes);
        taken |= 1u << from;
    }
}

static inline void change_points(struct persistent *self, enum precision precision,
                                 size_t dimensions, const struct state *state, size_t row,
                                 const carom_manifold *manifold, const carom_point_state *warm)
{
    const size_t bytes = history_reals(dimensions) * precision_bytes(precision),
                 points = 2 * (dimensions - 1);
    struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    uint8_t *place = MANIFOLD_ARRAY(self, uint8_t, PLACES) + row;
    double taken[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
    char *history = (char *)taken;
    history_copy(self, state, row, history);
    follow_ids(head, manifold, bytes, points, history);
    for (size_t k = 0; k < manifold->count; k++) {
        head->ids[k] = manifold->points[k].id;
        if (warm)
            write_warm_start(self->space, precision, warm[k], history + k * bytes);
    }
    head->count = (uint8_t)manifold->count;
    head->is_round = is_round(manifold);
    if (*place == IN_ITS_SLOT && head->count > 0 &&
        kind_of_manifold(self, head) == MANIFOLD_ARRAY(self, uint8_t, KINDS)[row]) {
        const struct point at = slot_of_manifold(self, state, row);
        at.store->loops->put_history(&at.store->network, at.slot, history);
        return;
    }
    memcpy(row_in(&self->manifolds, MANIFOLD_ARRAY_HISTORIES, row), history, points * bytes);
    *place = *place == HAS_NO_SLOT ? HAS_NO_SLOT : OUT_OF_ITS_SLOT;
    MANIFOLD_ARRAY(self, uint8_t, PENDING)[row] = 1;
}

static inline unsigned uses_of(const carom_manifold *m, const carom_point_state *warm)
{
    const double *surface = m->surface_velocity;
    bool rolls = m->rolling_resistance != 0;
    for (size_t k = 0; warm && k < m->count; k++)
        rolls |= warm[k].warm_jr[0] != 0;
    return (rolls ? USES_ROLLING : 0) | (m->restitution != 0 ? USES_RESTITUTION : 0) |
           (surface[0] != 0 || surface[1] != 0 || surface[2] != 0 ? USES_SURFACE : 0);
}

static inline void write_manifold(struct persistent *self, enum precision precision,
                                  size_t dimensions, const struct state *state, size_t row,
                                  const carom_manifold *manifold, const carom_point_state *warm)
{
    const struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    const size_t count = manifold->count;
    bool keeps_points = (head->count == count) & (head->is_round == is_round(manifold));
    for (size_t k = 0; k < 2 * (dimensions - 1); k++)
        keeps_points &= (k >= count) | (head->ids[k] == manifold->points[k].id);
    write_record(precision, dimensions, manifold,
                 row_in(&self->manifolds, MANIFOLD_ARRAY_RECORDS, row));
    note_use(self, uses_of(manifold, warm));
    if (!keeps_points)
        change_points(self, precision, dimensions, state, row, manifold, warm);
}

__attribute__((flatten)) void manifold_write(struct persistent *self, const struct state *state,
                                             size_t row, const carom_manifold *manifold,
                                             const carom_point_state *warm)
{
    IN_DIMENSIONS(self, write_manifold(self, known, dimensions, state, row, manifold, warm));
}

/* Of a point on a body along the normal, as the latest step began. */
static double earlier_speed(const struct persistent *self, size_t body, const double *values,
                            const enum contact_column *arm)
{
    const struct space *space = self->space;
    double v[MOST_VELOCITIES] = {0}, n[MOST_AXES] = {0}, r[MOST_AXES] = {0}, speed = 0;
    for (size_t k = 0; k < space->velocities; k++)
        v[k < space->dimensions ? k : k + MOST_VELOCITIES - space->velocities] =
            real_at(self->precision, self->bodies.arrays[BODY_ARRAY_EARLIER + k], body);
    for (size_t k = 0; k < space->dimensions; k++) {
        n[k] = values[space->normal[k]];
        r[k] = values[arm[k]];
    }
    for (size_t k = 0; k < MOST_AXES; k++) {
        const size_t next = (k + 1) % MOST_AXES, last = (k + 2) % MOST_AXES;
        speed += v[k] * n[k] + v[MOST_AXES + k] * (r[next] * n[last] - r[last] * n[next]);
    }
    return speed;
}

void manifold_read(const struct persistent *self, const struct state *state, size_t row,
                   carom_point_state *points)
{
    const struct space *space = self->space;
    const struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    const size_t reals = history_reals(space->dimensions);
    double all[CAROM_MAX_POINTS * MOST_HISTORY_REALS], values[CONTACT_COLUMNS];
    history_copy(self, state, row, all);
    for (size_t point = 0; point < head->count; point++) {
        const real *history = real_address(self->precision, all, point * reals);
        list_values(space, self->precision, row_in(&self->manifolds, MANIFOLD_ARRAY_RECORDS, row),
                    head->is_round, history, point, values);
        points[point] =
            (carom_point_state){.separation = values[CONTACT_SEPARATION],
                                .approach = earlier_speed(self, head->b, values, space->arm_b) -
                                            earlier_speed(self, head->a, values, space->arm_a)};
        for (size_t k = HISTORY_WARM; k < reals; k++)
            *impulse_in(&points[point], space, k - HISTORY_WARM) =
                real_at(self->precision, history, k);
    }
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

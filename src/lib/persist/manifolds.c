#include "manifolds.h"

#include "layout.h"

#include <math.h>
#include <string.h>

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

static inline void write_warm_start(enum precision precision, size_t dimensions,
                                    const carom_point_state *warm, real *history)
{
    const size_t spins = 2 * dimensions - 3;
    real_put(precision, history, HISTORY_WARM, warm->warm_jn);
    for (size_t k = 0; k < spins; k++) {
        real_put(precision, history, HISTORY_WARM + 1 + k, warm->warm_jt[k]);
        real_put(precision, history, HISTORY_WARM + 1 + spins + k, warm->warm_jr[k]);
    }
}

void point_as_doubles(const struct space *space, const carom_manifold *manifold,
                      const carom_point_state *warm, double *record, double *history)
{
    write_record(PRECISION_DOUBLE, space->dimensions, manifold, record);
    if (warm)
        write_warm_start(PRECISION_DOUBLE, space->dimensions, warm, history);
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
            write_warm_start(precision, dimensions, &warm[k], history + k * bytes);
    }
    head->count = (uint16_t)manifold->count;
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

/* Of a point on a body along the normal, as the latest step began. `arm` is null for a radius. */
static inline double earlier_speed(const struct persistent *self, enum precision precision,
                                   size_t dimensions, size_t body, const real *n, const real *arm)
{
    void *const *velocity = self->bodies.arrays + BODY_ARRAY_EARLIER;
    double speed = 0;
    for (size_t k = 0; k < dimensions; k++)
        speed += real_at(precision, velocity[k], body) * real_at(precision, n, k);
    /* In 2D the one spin is about z. */
    for (size_t k = dimensions == 2 ? 2 : 0; arm && k < 3; k++) {
        const size_t next = (k + 1) % 3, last = (k + 2) % 3;
        speed += real_at(precision, velocity[dimensions == 2 ? 2 : 3 + k], body) *
                 (real_at(precision, arm, next) * real_at(precision, n, last) -
                  real_at(precision, arm, last) * real_at(precision, n, next));
    }
    return speed;
}

static inline void read_manifold(const struct persistent *self, enum precision precision,
                                 size_t dimensions, const struct state *state, size_t row,
                                 carom_point_state *points)
{
    const struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    const real *record = row_in(&self->manifolds, MANIFOLD_ARRAY_RECORDS, row);
    const size_t spins = 2 * dimensions - 3;
    double all[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
    history_copy(self, state, row, all);
    for (size_t point = 0; point < head->count; point++) {
        const real *history = real_address(precision, all, point * history_reals(dimensions)),
                   *warm = real_address(precision, history, HISTORY_WARM),
                   *totals = real_address(precision, warm, history_impulses(dimensions));
        double speeds[2];
        for (size_t end = 0; end < 2; end++)
            speeds[end] =
                earlier_speed(self, precision, dimensions, end ? head->b : head->a, record,
                              head->is_round ? NULL
                                             : real_address(precision, record,
                                                            record_arm(dimensions, point, end)));
        carom_point_state *own = &points[point];
        own->separation = gap_of(precision, dimensions, record, history, point);
        own->approach = speeds[1] - speeds[0];
        own->jn = real_at(precision, totals, 0);
        own->warm_jn = real_at(precision, warm, 0);
        for (size_t k = 0; k < 3; k++) {
            own->jt[k] = k < spins ? real_at(precision, totals, 1 + k) : 0;
            own->jr[k] = k < spins ? real_at(precision, totals, 1 + spins + k) : 0;
            own->warm_jt[k] = k < spins ? real_at(precision, warm, 1 + k) : 0;
            own->warm_jr[k] = k < spins ? real_at(precision, warm, 1 + spins + k) : 0;
        }
    }
}

__attribute__((flatten)) void manifold_read(const struct persistent *self,
                                            const struct state *state, size_t row,
                                            carom_point_state *points)
{
    IN_DIMENSIONS(self, read_manifold(self, known, dimensions, state, row, points));
}

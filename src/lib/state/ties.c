#include "ties.h"

#include "lib/plan/keys.h"

enum { PIECE = 4096, MOST_POINTS = 4 };

static bool share_a_normal(const struct contact_table *contacts, size_t one, size_t other)
{
    bool same = true;
    EACH_COLUMN (k, contacts->given & NORMAL_COLUMNS)
        same &= contact_value(contacts, k, one) == contact_value(contacts, k, other);
    return same;
}

/* For each row of a chunk but the first: whether its normal and its kind let it join the one
 * before.
 */
static void compare_neighbours(const struct plan *plan, const struct contact_table *contacts,
                               struct chunk chunk, uint8_t *restrict same)
{
    chunk_buffer buffers[MOST_AXES];
    const real *x = column_read(contacts->in[CONTACT_NX], chunk, buffers[0]),
               *y = column_read(contacts->in[CONTACT_NY], chunk, buffers[1]),
               *z = column_read(contacts->in[CONTACT_NZ], chunk, buffers[2]);
    IN_PRECISION(chunk.precision, {
        for (size_t k = 1; k < chunk.count; k++)
            same[k] = (int)(real_at(known, x, k) == real_at(known, x, k - 1)) &
                      (int)(real_at(known, y, k) == real_at(known, y, k - 1)) &
                      (int)(real_at(known, z, k) == real_at(known, z, k - 1));
    });
    if (!plan->given_kind)
        return;
    const uint8_t *given = plan->given_kind + chunk.first, kind = (uint8_t)plan->joining.row_kind;
    for (size_t k = 1; k < chunk.count; k++)
        same[k] &= (given[k] == kind) & (given[k - 1] == kind);
}

void join_neighbours(struct plan *plan, const struct contact_table *contacts)
{
    /* Each chunk starts with the last row of the one before. */
    for (size_t first = 0; first + 1 < plan->rows;) {
        const struct chunk chunk = chunk_at(first, plan->rows, 1, CHUNK_ROWS, contacts->precision);
        const uint32_t *a = plan->row_a + first, *b = plan->row_b + first;
        uint8_t *restrict joined = plan->joined + first;
        compare_neighbours(plan, contacts, chunk, joined);
        for (size_t k = 1; k < chunk.count; k++)
            joined[k] &= (a[k] == a[k - 1]) & (b[k] == b[k - 1]);
        for (size_t k = 1; plan->given_colour && k < chunk.count; k++)
            joined[k] &= plan->given_colour[first + k] == plan->given_colour[first + k - 1];
        first += chunk.count - 1;
    }
}

bool manifold_changed(const struct plan *plan, const struct contact_table *contacts, size_t row)
{
    return plan->joined && !plan->listed && row > 0 &&
           (plan->joined[row] || plan_splits_pair(plan, row)) &&
           share_a_normal(contacts, row, row - 1) != (plan->joined[row] > 0);
}

/* Along a slanting line, so that rounding does not reorder the points of a level or upright face.
 */
static inline double place_of(double x, double y, double z)
{
    return x + 0.57 * y + 0.31 * z;
}

struct sorting {
    struct plan *plan;
    const struct contact_table *contacts;
    atomic_bool has_changed;
};

/* If all faces took their points the same way round, their errors would all turn the same way. */
static inline bool falls(const struct plan *plan, size_t row)
{
    return (plan->hashes[plan->row_a[row]] + plan->hashes[plan->row_b[row]]) & 1;
}

static size_t kind_given(const struct plan *plan, size_t row)
{
    return plan->given_kind ? plan->given_kind[row] : plan->joining.row_kind;
}

static double place_at(const struct contact_table *contacts, size_t row)
{
    return place_of(contact_value(contacts, CONTACT_RAX, row),
                    contact_value(contacts, CONTACT_RAY, row),
                    contact_value(contacts, CONTACT_RAZ, row));
}

/* Below, at or above 0, by the first of these columns in which the rows differ. */
static int compare_rows(const struct contact_table *contacts, column_mask columns, size_t one,
                        size_t other)
{
    EACH_COLUMN (k, contacts->given & columns) {
        const double x = contact_value(contacts, k, one), y = contact_value(contacts, k, other);
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

static bool precedes(const struct sorting *sorting, uint32_t one, uint32_t other)
{
    const struct plan *plan = sorting->plan;
    const struct contact_table *contacts = sorting->contacts;
    if (kind_given(plan, one) != kind_given(plan, other))
        return kind_given(plan, one) < kind_given(plan, other);
    int order = compare_rows(contacts, NORMAL_COLUMNS, one, other);
    if (order != 0)
        return order < 0;
    const double place = place_at(contacts, one), other_place = place_at(contacts, other);
    if (place != other_place)
        return (place < other_place) != falls(plan, one);
    order = compare_rows(contacts, ~NORMAL_COLUMNS, one, other);
    return order != 0 ? order < 0 : one < other;
}

/* These two return whether they changed anything. */
static bool sort_any_run(const struct sorting *sorting, size_t first, size_t count)
{
    const struct plan *plan = sorting->plan;
    uint32_t *rows = plan->listed + first;
    uint8_t *joined = plan->joined + first;
    size_t sorted = 1;
    while (sorted < count && precedes(sorting, rows[sorted - 1], rows[sorted]))
        sorted++;
    bool has_changed = sorted < count;
    if (has_changed)
        SORT_IN_PLACE(uint32_t, rows, count, precedes, sorting);
    for (size_t k = 1; k < count; k++) {
        const bool joins =
            joined[k - 1] + 1u < plan->joining.points &&
            kind_given(plan, rows[k]) == plan->joining.row_kind &&
            kind_given(plan, rows[k - 1]) == plan->joining.row_kind &&
            compare_rows(sorting->contacts, NORMAL_COLUMNS, rows[k - 1], rows[k]) == 0;
        const uint8_t point = joins ? (uint8_t)(joined[k - 1] + 1) : 0;
        has_changed |= joined[k] != point;
        joined[k] = point;
    }
    return has_changed;
}

/* The columns that the usual case reads, for some neighbouring rows. */
struct window {
    size_t first, end;
    const real *normal[MOST_AXES], *arm[MOST_AXES];
    chunk_buffer buffers[2][MOST_AXES];
};

static void open_window(const struct sorting *sorting, size_t first, struct window *window)
{
    const struct contact_table *contacts = sorting->contacts;
    const struct space *space = contacts->space;
    const struct chunk chunk =
        chunk_at(first, sorting->plan->rows, 1, CHUNK_ROWS, contacts->precision);
    window->first = first;
    window->end = first + chunk.count;
    for (size_t k = 0; k < space->dimensions; k++) {
        window->normal[k] =
            column_read(contacts->in[space->normal[k]], chunk, window->buffers[0][k]);
        window->arm[k] = column_read(contacts->in[space->arm_a[k]], chunk, window->buffers[1][k]);
    }
}

struct format {
    enum precision precision;
    size_t dimensions;
};

/* The usual run is one face's neighbouring rows, each at a place of its own. Their order is a coin
 * toss, so they are ranked without a branch. False for any other run. */
__attribute__((always_inline)) static inline bool sort_face(const struct plan *plan,
                                                            const struct window *window,
                                                            struct format format, size_t first,
                                                            size_t count, uint32_t *changes)
{
#define AT(column, axis, k)                                                                        \
    real_at(format.precision, window->column[axis], first - window->first + (k))
    double place[MOST_POINTS];
    size_t rank[MOST_POINTS] = {0};
    const size_t is_reversed = falls(plan, first);
    for (size_t k = 0; k < count; k++) {
        place[k] =
            place_of(AT(arm, 0, k), AT(arm, 1, k), format.dimensions == 3 ? AT(arm, 2, k) : -0.0);
        if (kind_given(plan, first + k) != plan->joining.row_kind)
            return false;
        for (size_t axis = 0; k > 0 && axis < format.dimensions; axis++)
            if (AT(normal, axis, k) != AT(normal, axis, 0))
                return false;
        for (size_t j = 0; j < k; j++) {
            if (!__builtin_islessgreater(place[j], place[k]))
                return false;
            const size_t is_later = (place[j] < place[k]) ^ is_reversed;
            rank[k] += is_later;
            rank[j] += 1 - is_later;
        }
    }
#undef AT
    uint32_t *listed = plan->listed + first;
    uint8_t *joined = plan->joined + first;
    for (size_t k = 0; k < count; k++) {
        uint32_t row = (uint32_t)first;
        for (size_t j = 1; j < count; j++)
            row += (uint32_t)(j * (rank[j] == k));
        const uint8_t point = plan->joining.points > 1 ? (uint8_t)k : 0;
        *changes |= (listed[k] ^ row) | (joined[k] ^ point);
        listed[k] = row;
        joined[k] = point;
    }
    return true;
}

/* Takes the runs that begin in the range. */
__attribute__((always_inline)) static inline bool
sort_runs_in(const struct sorting *sorting, struct range range, struct format format)
{
    const struct plan own = *sorting->plan,
                      *plan = &own; /* a store of a byte may alias any other */
    const uint8_t *ties = plan->ties;
    const size_t points = plan->joining.points > 1 ? plan->joining.points : MOST_POINTS,
                 most = plan->has_strays         ? 0
                        : format.dimensions == 2 ? 2
                                                 : points;
    struct window window;
    window.first = window.end = 0;
    uint32_t changes = 0;
    for (size_t first = range.begin, count; first < range.end; first += count) {
        count = 1;
        if (!ties[first + 1] || ties[first])
            continue;
        for (count = 2; ties[first + count];)
            count++;
        if (count <= most && first + count > window.end)
            open_window(sorting, first, &window);
        const bool is_done =
            count <= most &&
            (count == 2   ? sort_face(plan, &window, format, first, 2, &changes)
             : count == 3 ? sort_face(plan, &window, format, first, 3, &changes)
                          : count == 4 && sort_face(plan, &window, format, first, 4, &changes));
        if (__builtin_expect(!is_done, 0))
            changes |= sort_any_run(sorting, first, count);
    }
    return changes != 0;
}

static bool sort_runs(struct range range, void *context)
{
    struct sorting *sorting = context;
    bool has_changed = false;
    IN_PRECISION(sorting->contacts->precision, {
        has_changed = sorting->contacts->space == &space_2d
                          ? sort_runs_in(sorting, range, (struct format){known, 2})
                          : sort_runs_in(sorting, range, (struct format){known, 3});
    });
    if (has_changed)
        sorting->has_changed = true;
    return true;
}

bool sort_ties(struct plan *plan, struct dispatcher *dispatcher,
               const struct contact_table *contacts)
{
    struct sorting sorting = {plan, contacts, false};
    dispatch_range(dispatcher, plan->rows, PIECE, sort_runs, &sorting);
    return !sorting.has_changed;
}

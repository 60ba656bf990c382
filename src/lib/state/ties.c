#include "ties.h"

#include "lib/plan/keys.h"

enum { PIECE = 4096, MOST_POINTS = 4 };

static double value_at(const struct contact_table *contacts, size_t column, size_t row)
{
    return real_rounded(contacts->precision, column_value(contacts->in[column], row));
}

static bool share_a_normal(const struct contact_table *contacts, size_t one, size_t other)
{
    bool same = true;
    EACH_COLUMN (k, contacts->given & NORMAL_COLUMNS)
        same &= value_at(contacts, k, one) == value_at(contacts, k, other);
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
    return place_of(value_at(contacts, CONTACT_RAX, row), value_at(contacts, CONTACT_RAY, row),
                    value_at(contacts, CONTACT_RAZ, row));
}

/* Below, at or above 0, by the first of these columns in which the rows differ. */
static int compare_rows(const struct contact_table *contacts, column_mask columns, size_t one,
                        size_t other)
{
    EACH_COLUMN (k, contacts->given & columns) {
        const double x = value_at(contacts, k, one), y = value_at(contacts, k, other);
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
    /* The kind that joins is the first, so a row of it follows only its like. */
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

/* What a chunk of neighbouring rows needs for the usual case. */
struct window {
    struct chunk chunk;
    uint8_t same[CHUNK_ROWS];
    double place[CHUNK_ROWS];
};

static void open_window(const struct sorting *sorting, size_t first, struct window *window)
{
    const struct contact_table *contacts = sorting->contacts;
    const struct chunk chunk = window->chunk =
        chunk_at(first, sorting->plan->rows, 1, CHUNK_ROWS, contacts->precision);
    compare_neighbours(sorting->plan, contacts, chunk, window->same);
    chunk_buffer buffers[MOST_AXES];
    const real *x = column_read(contacts->in[CONTACT_RAX], chunk, buffers[0]),
               *y = column_read(contacts->in[CONTACT_RAY], chunk, buffers[1]),
               *z = column_read(contacts->in[CONTACT_RAZ], chunk, buffers[2]);
    double *restrict place = window->place;
    IN_PRECISION(chunk.precision, {
        for (size_t k = 0; k < chunk.count; k++)
            place[k] = place_of(real_at(known, x, k), real_at(known, y, k), real_at(known, z, k));
    });
}

/* The usual run is one face's neighbouring rows, each at a place of its own. Their order is a coin
 * toss, so they are ranked without a branch. */
__attribute__((always_inline)) static inline bool
sort_face(const struct sorting *sorting, const struct window *window, size_t first, size_t count)
{
    const struct plan *plan = sorting->plan;
    const double *place = window->place + (first - window->chunk.first);
    const uint8_t *same = window->same + (first - window->chunk.first);
    const bool is_reversed = falls(plan, first);
    unsigned rank[MOST_POINTS] = {0}, is_usual = 1;
    for (size_t k = 1; k < count; k++) {
        is_usual &= same[k];
        for (size_t j = 0; j < k; j++) {
            const unsigned is_later = (place[j] < place[k]) ^ is_reversed;
            is_usual &= (unsigned)__builtin_islessgreater(place[j], place[k]);
            rank[k] += is_later;
            rank[j] += !is_later;
        }
    }
    if (__builtin_expect(!is_usual, 0))
        return sort_any_run(sorting, first, count);
    uint32_t *listed = plan->listed + first, changes = 0;
    uint8_t *joined = plan->joined + first;
    const size_t last_point = plan->joining.points - 1; /* a mask, for they are 1, 2 or 4 */
    for (size_t k = 0; k < count; k++) {
        changes |=
            (listed[rank[k]] ^ (uint32_t)(first + k)) | (joined[k] ^ (uint8_t)(k & last_point));
        listed[rank[k]] = (uint32_t)(first + k);
        joined[k] = (uint8_t)(k & last_point);
    }
    return changes != 0;
}

/* Takes the runs that begin in the range. */
static bool sort_runs(struct range range, void *context)
{
    struct sorting *sorting = context;
    const uint8_t *ties = sorting->plan->ties;
    const size_t points = sorting->plan->joining.points,
                 most = sorting->plan->has_strays || (points & (points - 1)) ? 0 : MOST_POINTS;
    struct window window;
    window.chunk = (struct chunk){0};
    bool has_changed = false;
    for (size_t first = range.begin, count; first < range.end; first += count) {
        count = 1;
        if (!ties[first + 1] || ties[first])
            continue;
        for (count = 2; ties[first + count];)
            count++;
        if (count <= most && first + count > window.chunk.first + window.chunk.count)
            open_window(sorting, first, &window);
        has_changed |= count > most ? sort_any_run(sorting, first, count)
                       : count == 2 ? sort_face(sorting, &window, first, 2)
                       : count == 3 ? sort_face(sorting, &window, first, 3)
                                    : sort_face(sorting, &window, first, 4);
    }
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

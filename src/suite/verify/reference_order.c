/* The orderings of docs/law.md: which rows form manifolds, their colours, and the order of a pass.
 */
#include "reference.h"

#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>

/* A row of contacts, with what qsort needs to place it. */
struct listed {
    const struct set *set;
    uint32_t row, key;
};

/* The top half of SplitMix64's last product. Its last step, z ^ z >> 31, is undone. */
static uint32_t hash_of(uint64_t x)
{
    const uint64_t z = random_bits(&(struct random){x});
    return (uint32_t)((z ^ z >> 31) >> 32);
}

static uint64_t id_of(const struct set *set, size_t body)
{
    return set->id_number ? set->id_number[body] : body;
}

static uint64_t body_hash(const struct set *set, size_t body)
{
    return set_is_fixed(set, body) ? 0 : hash_of(id_of(set, body));
}

static uint32_t key_of(const struct set *set, size_t row)
{
    return hash_of(body_hash(set, set->a[row]) << 32 | body_hash(set, set->b[row]));
}

static bool is_general(const struct set *set, size_t row)
{
    return set_has_tensors(set) || !set_is_round(set, row);
}

/* Half of all faces take their points from one side, and half from the other. */
static double place_in_face(const struct set *set, size_t row)
{
    const double place = (set_contact_value(set, CONTACT_RAX, row) +
                          0.57 * set_contact_value(set, CONTACT_RAY, row)) +
                         0.31 * set_contact_value(set, CONTACT_RAZ, row);
    return (body_hash(set, set->a[row]) + body_hash(set, set->b[row])) % 2 ? -place : place;
}

#define DECIDE_BY(first, second)                                                                   \
    if ((first) != (second))                                                                       \
    return (first) < (second) ? -1 : 1

static int compare_hashed(const void *one, const void *other)
{
    const struct listed *first = one, *second = other;
    const struct set *set = first->set;
    const size_t x = first->row, y = second->row;
    DECIDE_BY(first->key, second->key);
    DECIDE_BY(id_of(set, set->a[x]), id_of(set, set->a[y]));
    DECIDE_BY(id_of(set, set->b[x]), id_of(set, set->b[y]));
    DECIDE_BY(set->a[x], set->a[y]);
    DECIDE_BY(set->b[x], set->b[y]);
    DECIDE_BY(!is_general(set, x), !is_general(set, y));
    EACH_COLUMN (k, NORMAL_COLUMNS)
        DECIDE_BY(set_contact_value(set, k, x), set_contact_value(set, k, y));
    DECIDE_BY(place_in_face(set, x), place_in_face(set, y));
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        DECIDE_BY(set_contact_value(set, k, x), set_contact_value(set, k, y));
    return (x > y) - (x < y);
}

static void list_rows(const struct set *set, const struct ordering *ordering, struct listed *list)
{
    const bool is_hashed = ordering == &ordering_hashed;
    for (uint32_t row = 0; row < set->contacts; row++)
        list[row] = (struct listed){set, row, is_hashed ? key_of(set, row) : 0};
    if (is_hashed)
        qsort(list, set->contacts, sizeof *list, compare_hashed);
}

static size_t most_points(const struct set *set, const struct ordering *ordering)
{
    const bool is_flat = set->space == SPACE_2D;
    if (ordering == &ordering_hashed || ordering == &ordering_given)
        return !procedure_of(set)->moves ? 1 : is_flat ? 2 : 4;
    return ordering == &ordering_manifold && is_flat ? 2 : 1;
}

static bool share_a_face(const struct set *set, const struct ordering *ordering, size_t x, size_t y)
{
    bool same = is_general(set, x) && is_general(set, y) && set->a[x] == set->a[y] &&
                set->b[x] == set->b[y] &&
                (ordering != &ordering_given || set->colour[x] == set->colour[y]);
    EACH_COLUMN (k, NORMAL_COLUMNS)
        same &= set_contact_value(set, k, x) == set_contact_value(set, k, y);
    return same;
}

/* A contact takes the lowest colour free on its moving bodies, or the highest at a wall. */
static int take_colour(const struct set *set, uint32_t *taken, uint32_t a, uint32_t b)
{
    const bool at_wall = set_is_fixed(set, a) || set_is_fixed(set, b);
    for (int tries = 0; tries < REFERENCE_COLOURS; tries++) {
        const int colour = at_wall ? REFERENCE_COLOURS - 1 - tries : tries;
        if ((taken[a] | taken[b]) >> colour & 1)
            continue;
        taken[a] |= set_is_fixed(set, a) ? 0 : 1u << colour;
        taken[b] |= set_is_fixed(set, b) ? 0 : 1u << colour;
        return colour;
    }
    return REFERENCE_OVERFLOW;
}

static int given_colour(const struct set *set, size_t row)
{
    const int64_t colour = set->colour[row];
    return colour >= 0 && colour < REFERENCE_COLOURS ? (int)colour : REFERENCE_OVERFLOW;
}

/* The rows that are coloured together: all of them, unless the ordering is red-black. */
static size_t block_length(const struct set *set, const struct ordering *ordering)
{
    size_t length = 4096;
    while ((double)length < 16 * sqrt((double)set->contacts))
        length *= 2;
    return ordering == &ordering_red_black ? length : set->contacts;
}

static void colour_rows(struct reference *result, const struct set *set,
                        const struct ordering *ordering, const struct listed *list, uint32_t *taken)
{
    const size_t length = block_length(set, ordering), most = most_points(set, ordering);
    for (size_t parity = 0; parity < 2; parity++) {
        for (size_t at = 0, points; at < set->contacts; at += points) {
            const size_t row = list[at].row;
            points = 1;
            while (points < most && at + points < set->contacts &&
                   share_a_face(set, ordering, row, list[at + points].row))
                points++;
            if (at / length % 2 != parity)
                continue;
            result->points[row] = (uint8_t)points;
            result->colour[row] = ordering == &ordering_given
                                      ? given_colour(set, row)
                                      : take_colour(set, taken, set->a[row], set->b[row]);
            for (size_t k = 1; k < points; k++)
                result->colour[list[at + k].row] = result->colour[row];
        }
    }
}

/* A block above the diagonal, which tells its column's contact of an earlier one's colour. */
struct earlier {
    size_t next; /* in that column, or 0 */
    int32_t colour;
};

/* Each contact takes the lowest colour that no earlier one has, if a block lies between them either
 * way. False if out of memory. */
static bool colour_local_rows(struct reference *result, const struct set *set)
{
    const struct local_problem *w = &set->local;
    struct earlier *above = calloc(w->starts[set->contacts] + 1, sizeof *above);
    size_t *first = calloc(set->contacts + 1, sizeof *first),
           *barred_for = calloc(set->contacts + 1, sizeof *barred_for); /* a row, plus 1 */
    const bool good = above && first && barred_for;
    for (size_t row = 0, count = 0; good && row < set->contacts; row++) {
        size_t block = w->starts[row];
        for (; w->block_columns[block] < row; block++)
            barred_for[result->colour[w->block_columns[block]]] = row + 1;
        for (size_t at = first[row]; at > 0; at = above[at].next)
            barred_for[above[at].colour] = row + 1;
        while (barred_for[result->colour[row]] == row + 1)
            result->colour[row]++;
        result->points[row] = 1;
        while (++block < w->starts[row + 1]) {
            above[++count] = (struct earlier){first[w->block_columns[block]], result->colour[row]};
            first[w->block_columns[block]] = count;
        }
    }
    free(above);
    free(first);
    free(barred_for);
    return good;
}

bool reference_order(struct reference *result, const struct set *set,
                     const struct ordering *ordering)
{
    struct listed *list = calloc(set->contacts + 1, sizeof *list);
    uint32_t *taken = calloc(set->bodies + 1, sizeof *taken);
    const bool is_local = procedure_of(set)->is_local,
               good = list && taken && (!is_local || colour_local_rows(result, set));
    if (good) {
        list_rows(set, is_local ? &ordering_greedy : ordering, list);
        if (!is_local)
            colour_rows(result, set, ordering, list, taken);
        size_t count = 0;
        for (int wanted = REFERENCE_OVERFLOW; count < set->contacts; wanted++)
            for (size_t at = 0; at < set->contacts; at++)
                if (result->colour[list[at].row] == wanted)
                    result->order[count++] = list[at].row;
    }
    free(list);
    free(taken);
    return good;
}

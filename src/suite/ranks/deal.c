/* Contacts go to their ranks, which then ask for the bodies that they touch. Runs ascend with the
 * ranks, so every row arrives in order. A function that is false with no failure ran out of memory,
 * here or on another rank. */
#include "deal.h"

#include "partition.h"
#include "suite/formats/table/units.h"
#include "suite/set/rows.h"
#include "suite/solve/solve_set.h"
#include "suite/util/random.h"
#include "suite/util/text.h"

#include <glib.h>

#include <inttypes.h>
#include <limits.h>

const char *const partition_names[PARTITIONS] = {"blocks", "slabs", "random", "empty-rank"};

/* A body of the whole, with the end of a contact that touches it, or a rank that needs it. */
struct use {
    uint32_t body, by;
};

/* It is stable. */
static bool sort_by_body(struct use *uses, size_t count)
{
    enum { BITS = 8, DIGITS = 1 << BITS };
    struct use *spare = calloc(count + 1, sizeof *spare), *from = uses, *into = spare;
    const bool good = spare;
    for (size_t shift = 0; good && shift < 32; shift += BITS) {
        size_t next[DIGITS + 1] = {0};
        for (size_t k = 0; k < count; k++)
            next[(from[k].body >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (size_t k = 0; k < count; k++)
            into[next[(from[k].body >> shift) % DIGITS]++] = from[k];
        into = from;
        from = from == uses ? spare : uses;
    }
    free(spare);
    return good;
}

/* Rows of a run, each for one rank. */
struct route {
    struct ranks *ranks;
    size_t count;
    const int *to;
    const uint32_t *rows; /* null for all, in order */
};

static bool send_array(struct route route, struct array from, void *into)
{
    struct received received = {.count = 0};
    void *picked = route.rows ? calloc(route.count + 1, from.width) : NULL;
    if (picked)
        pick_rows(picked, from, route.rows, route.count);
    const bool good =
        (picked || !route.rows) && ranks_deliver(route.ranks, picked ? picked : from.data, route.to,
                                                 route.count, from.width, &received);
    if (good && received.count > 0)
        memcpy(into, received.records, received.count * from.width);
    received_release(&received);
    free(picked);
    return good;
}

/* Makes that part of a set from what arrives, and lists its rows in the whole. */
static bool send_rows(struct route route, const struct set *from, size_t part, size_t first,
                      struct set *into, uint64_t **whole_rows)
{
    struct array sent[MOST_ARRAYS], arrived[MOST_ARRAYS];
    struct received received = {.count = 0};
    uint64_t *rows = calloc(route.count + 1, sizeof *rows);
    for (size_t k = 0; rows && k < route.count; k++)
        rows[k] = first + (route.rows ? route.rows[k] : k);
    bool good = rows &&
                ranks_deliver(route.ranks, rows, route.to, route.count, sizeof *rows, &received) &&
                set_make_rows(into, part, received.count, set_columns_of(from));
    free(rows);
    *whole_rows = g_steal_pointer(&received.records);
    received_release(&received);
    const size_t count = set_arrays(from, part, sent);
    set_arrays(into, part, arrived);
    for (size_t k = 0; good && k < count; k++)
        good = send_array(route, sent[k], arrived[k].data);
    return good;
}

static bool send_contacts(struct set *set, const struct runs *runs, const int *to)
{
    const struct set *from = runs->set;
    const struct route route = {set->whole.ranks, from->contacts, to, NULL};
    return send_rows(route, from, PART_CONTACTS,
                     (size_t)own_rank(set->whole.ranks) * runs->contact_run, set,
                     &set->whole.contact_row) &&
           send_array(route, (struct array){from->a, sizeof *from->a}, set->a) &&
           send_array(route, (struct array){from->b, sizeof *from->b}, set->b);
}

static bool ask_for_bodies(struct ranks *ranks, const struct runs *runs, const struct use *ends,
                           size_t count, struct received *asked)
{
    struct use *wanted = calloc(count + 1, sizeof *wanted);
    int *to = calloc(count + 1, sizeof *to);
    size_t bodies = 0;
    for (size_t k = 0; wanted && to && k < count; k++) {
        if (k > 0 && ends[k].body == ends[k - 1].body)
            continue;
        to[bodies] = (int)(ends[k].body / runs->body_run);
        wanted[bodies++] =
            (struct use){(uint32_t)(ends[k].body % runs->body_run), (uint32_t)own_rank(ranks)};
    }
    const bool good =
        wanted && to && ranks_deliver(ranks, wanted, to, bodies, sizeof *wanted, asked);
    free(wanted);
    free(to);
    return good;
}

/* The first rank that asked for a body answers for it. Those that none asked for are spread over
 * the first `spread` ranks. */
static bool send_bodies(struct set *set, const struct runs *runs, const struct received *asked,
                        size_t spread)
{
    const size_t first = (size_t)own_rank(set->whole.ranks) * runs->body_run,
                 most = asked->count + runs->set->bodies + 1;
    const struct use *uses = asked->records;
    uint32_t *rows = calloc(most, sizeof *rows);
    int *to = calloc(most, sizeof *to);
    bool *answers = calloc(most, sizeof *answers), good = rows && to && answers;
    size_t count = 0;
    for (size_t body = 0, k = 0; good && body < runs->set->bodies; body++) {
        answers[count] = true;
        do {
            const bool is_asked = k < asked->count && uses[k].body == body;
            to[count] =
                (int)(is_asked ? uses[k++].by : (first + body) * spread / runs->whole.bodies);
            rows[count++] = (uint32_t)body;
        } while (k < asked->count && uses[k].body == body);
    }
    good = good &&
           send_rows((struct route){set->whole.ranks, count, to, rows}, runs->set, PART_BODIES,
                     first, set, &set->whole.body_row) &&
           (set->whole.answers_for = calloc(set->bodies + 1, sizeof *answers)) &&
           send_array((struct route){set->whole.ranks, count, to, NULL},
                      (struct array){answers, sizeof *answers}, set->whole.answers_for);
    free(rows);
    free(to);
    free(answers);
    return good;
}

static bool fetch_bodies(struct set *set, const struct runs *runs, size_t spread)
{
    uint32_t *const sides[] = {set->a, set->b};
    const size_t count = 2 * set->contacts;
    struct use *ends = calloc(count + 1, sizeof *ends);
    struct received asked = {.count = 0};
    for (size_t k = 0; ends && k < count; k++)
        ends[k] = (struct use){sides[k % 2][k / 2], (uint32_t)k};
    const bool good = ends && sort_by_body(ends, count) &&
                      ask_for_bodies(set->whole.ranks, runs, ends, count, &asked) &&
                      sort_by_body(asked.records, asked.count) &&
                      send_bodies(set, runs, &asked, spread);
    for (uint32_t k = 0, body = 0; good && k < count; k++) {
        while (set->whole.body_row[body] < ends[k].body)
            body++;
        sides[ends[k].by % 2][ends[k].by / 2] = body;
    }
    received_release(&asked);
    free(ends);
    return good;
}

static bool deal(struct set *set, const struct runs *runs, const int *to, int spread)
{
    const bool good = set_begin_like(set, runs->set);
    set->whole = runs->whole;
    return good && send_contacts(set, runs, to) && fetch_bodies(set, runs, (size_t)spread);
}

bool deal_runs(struct set *set, const struct runs *runs, struct failure *failure)
{
    struct ranks *ranks = runs->whole.ranks;
    const int count = ranks_count(ranks);
    int *to = calloc(runs->set->contacts + 1, sizeof *to);
    for (size_t row = 0; to && row < runs->set->contacts; row++)
        to[row] = own_rank(ranks);
    bool good = to && deal(set, runs, to, count);
    if (good && set_has_places(runs->set)) { /* which only now lie beside their contacts */
        good = partition_in_blocks(set, count, to);
        set_release(set);
        good = good && deal(set, runs, to, count);
    }
    free(to);
    return all_succeed(ranks, good || set_out_of_memory(runs->set, failure), failure);
}

/* A set without its rows, for other processes, to which its pointers mean nothing. */
struct description {
    struct set set;
    struct set_columns columns;
    char ordering[32], method[32], units[SET_BASES][UNIT_BYTES], paths[2][PATH_MAX];
};

static void describe(struct description *text, const struct set *set)
{
    const struct settings *settings = &set->capture.settings;
    const char *const paths[] = {set->body_origin.path, set->contact_origin.path};
    text->set = *set;
    text->columns = set_columns_of(set);
    g_strlcpy(text->ordering, settings->ordering ? settings->ordering->name : "",
              sizeof text->ordering);
    g_strlcpy(text->method, settings->method ? method_name(settings->method) : "",
              sizeof text->method);
    for (size_t k = 0; k < SET_BASES; k++)
        g_strlcpy(text->units[k], set->units[k] ? set->units[k]->symbol : "", UNIT_BYTES);
    for (size_t k = 0; k < COUNT_OF(paths); k++)
        g_strlcpy(text->paths[k], paths[k] ? paths[k] : "", PATH_MAX);
}

static bool make_empty(struct set *empty, struct description *text)
{
    struct set *model = &text->set;
    model->capture.settings.ordering = ordering_named(text->ordering);
    model->capture.settings.method = method_named(text->method);
    for (size_t k = 0; k < SET_BASES; k++)
        model->units[k] = *text->units[k] ? unit_named(text->units[k]) : NULL;
    model->body_origin.path = *text->paths[0] ? text->paths[0] : NULL;
    model->contact_origin.path = *text->paths[1] ? text->paths[1] : NULL;
    return set_begin_like(empty, model) && set_make_rows(empty, PART_BODIES, 0, text->columns) &&
           set_make_rows(empty, PART_CONTACTS, 0, text->columns);
}

static int by_number(const void *one, const void *other)
{
    const uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

/* An engine's ids may repeat, and the library would take two such bodies for copies of one. */
static bool has_distinct_ids(const struct set *set, struct failure *failure)
{
    uint64_t *ids = calloc(set->bodies + 1, sizeof *ids);
    if (!ids)
        return set_out_of_memory(set, failure);
    qsort(memcpy(ids, set->id_number, set->bodies * sizeof *ids), set->bodies, sizeof *ids,
          by_number);
    bool good = true;
    for (size_t k = 1; good && k < set->bodies; k++)
        good = ids[k] != ids[k - 1] ||
               FAIL(failure,
                    "%s: two bodies have the id %" PRIu64
                    ", and ranks need each to have its own; run it without mpiexec",
                    set->label, ids[k]);
    free(ids);
    return good;
}

static bool can_be_shared(const struct set *set, struct failure *failure)
{
    const struct procedure *procedure = procedure_of(set);
    if (!procedure->is_planned || procedure->is_local)
        return FAIL(failure, "%s is %s, which ranks cannot share; run it without mpiexec",
                    set->label, procedure->is_local ? "a local problem" : "a set of pairs");
    return !set->id_number || has_distinct_ids(set, failure);
}

static bool choose_ranks(const struct set *set, enum partition partition, uint64_t seed, int count,
                         int *to)
{
    struct random random = {scramble(seed)};
    if (partition != PARTITION_SLABS && partition != PARTITION_RANDOM)
        return partition_in_blocks(set, count, to);
    for (size_t row = 0; row < set->contacts; row++)
        to[row] = (int)(partition == PARTITION_SLABS ? row * (size_t)count / set->contacts
                                                     : random_below(&random, (size_t)count));
    return true;
}

bool deal_set(struct share *share, struct ranks *ranks, const struct set *whole,
              enum partition partition, uint64_t seed, struct failure *failure)
{
    const bool deals = own_rank(ranks) == 0;
    struct set own = deals ? *whole : (struct set){.bodies = 0}; /* rank 0 borrows every column */
    struct description text;
    memset(&text, 0, sizeof text);
    *share = (struct share){.has_whole = false};
    if (!all_succeed(ranks, !deals || can_be_shared(whole, failure), failure))
        return false;
    if (deals)
        describe(&text, whole);
    ranks_broadcast(ranks, 0, &text, sizeof text);
    const struct runs runs = {&own,
                              {ranks, text.set.bodies, .contacts = text.set.contacts},
                              text.set.bodies + 1,
                              text.set.contacts + 1};
    const int count =
        ranks_count(ranks) - (partition == PARTITION_EMPTY_RANK && ranks_count(ranks) > 1);
    int *to = calloc(own.contacts + 1, sizeof *to);
    bool good = to && (deals || make_empty(&own, &text));
    own.whole = runs.whole;
    good = good && choose_ranks(&own, partition, seed, count, to) &&
           deal(&share->set, &runs, to, count);
    free(to);
    if (!deals)
        set_release(&own);
    return all_succeed(ranks, good || set_out_of_memory(&text.set, failure), failure);
}

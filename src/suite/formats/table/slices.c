#include "slices.h"

#include <inttypes.h>

size_t slice_start(const struct reading *reading, size_t part)
{
    const struct slice *slice = reading->options->slice;
    return slice ? MIN((size_t)own_rank(slice->ranks) * slice->run[part], slice->rows[part]) : 0;
}

void refuse_slices(struct reading *reading, const char *path, const char *reason)
{
    reading->options->slice->needs_whole |= is_good(reading);
    failure_note(&reading->fault, path, NO_LINE, "ranks cannot read it in slices, for %s", reason);
}

/* If the cause is another rank, its own words will replace these. */
static bool went_well(struct reading *reading, bool good)
{
    return good || FAIL_AT(&reading->fault, NULL, NO_LINE, "out of memory");
}

bool in_any_slice(struct reading *reading, bool holds)
{
    const struct slice *slice = reading->options->slice;
    double most = holds;
    if (slice && is_good(reading))
        went_well(reading, ranks_most(slice->ranks, &most, 1));
    return most != 0;
}

uint32_t xor_of_slices(struct reading *reading, uint32_t bits)
{
    int64_t ones[32];
    for (size_t k = 0; k < COUNT_OF(ones); k++)
        ones[k] = bits >> k & 1;
    if (is_good(reading))
        went_well(reading, ranks_sum(reading->options->slice->ranks, ones, COUNT_OF(ones)));
    bits = 0;
    for (size_t k = 0; k < COUNT_OF(ones); k++)
        bits |= (uint32_t)(ones[k] % 2) << k;
    return bits;
}

/* An id, with its body's row or its place among a rank's ends. An answer has a row for the id. */
struct entry {
    uint64_t id, place;
};

#define NO_BODY UINT32_MAX

static int by_id(const void *one, const void *other)
{
    const struct entry *a = one, *b = other;
    return (a->id > b->id) - (a->id < b->id);
}

static bool send_home(struct ranks *ranks, const uint64_t *ids, size_t count, size_t first,
                      struct received *received)
{
    struct entry *entries = calloc(count + 1, sizeof *entries);
    int *to = calloc(count + 1, sizeof *to);
    for (size_t k = 0; entries && to && k < count; k++) {
        entries[k] = (struct entry){ids[k], first + k};
        to[k] = home_of(ranks, ids[k]);
    }
    const bool good =
        entries && to && ranks_deliver(ranks, entries, to, count, sizeof *entries, received);
    free(entries);
    free(to);
    return good;
}

/* Only a whole reading could name it. */
static void refuse_if_named(struct reading *reading)
{
    if (reading->has_names)
        refuse_slices(reading, reading->set->body_origin.path,
                      "an id is missing, or is given twice");
}

static bool are_distinct(struct reading *reading, struct entry *bodies, size_t count)
{
    qsort(bodies, count, sizeof *bodies, by_id);
    for (size_t k = 1; k < count; k++) {
        if (bodies[k].id != bodies[k - 1].id)
            continue;
        refuse_if_named(reading);
        return FAIL_AT(&reading->fault, reading->set->body_origin.path,
                       MAX(bodies[k].place, bodies[k - 1].place),
                       "id is %" PRId64 "; that is already in row %" PRIu64, (int64_t)bodies[k].id,
                       MIN(bodies[k].place, bodies[k - 1].place));
    }
    return true;
}

static bool answer(struct ranks *ranks, const struct received *bodies, const struct received *asked,
                   struct received *answers)
{
    struct entry *entries = asked->records;
    int *to = calloc(asked->count + 1, sizeof *to);
    for (int rank = 0; to && rank < ranks_count(ranks); rank++) {
        for (size_t k = asked->first[rank]; k < asked->first[rank + 1]; k++) {
            const struct entry *body =
                bsearch(&entries[k], bodies->records, bodies->count, sizeof *body, by_id);
            entries[k].id = body ? body->place : NO_BODY;
            to[k] = rank;
        }
    }
    const bool good =
        to && ranks_deliver(ranks, entries, to, asked->count, sizeof *entries, answers);
    free(to);
    return good;
}

void find_ends_in_slices(const struct table *contacts, const uint64_t *ends)
{
    struct reading *reading = contacts->reading;
    struct ranks *ranks = reading->options->slice->ranks;
    const struct set *set = reading->set;
    uint32_t *const sides[] = {set->a, set->b};
    struct received bodies = {.count = 0}, asked = {.count = 0}, answers = {.count = 0};
    went_well(reading, is_good(reading) &&
                           send_home(ranks, set->id_number, set->bodies,
                                     slice_start(reading, PART_BODIES), &bodies) &&
                           are_distinct(reading, bodies.records, bodies.count) &&
                           send_home(ranks, ends, 2 * set->contacts, 0, &asked) &&
                           answer(ranks, &bodies, &asked, &answers));
    for (size_t k = 0; k < answers.count; k++) {
        const struct entry *found = (const struct entry *)answers.records + k;
        sides[found->place % 2][found->place / 2] = (uint32_t)found->id;
    }
    for (size_t k = 0; k < answers.count && is_good(reading); k++) {
        if (sides[k % 2][k / 2] != NO_BODY)
            continue;
        refuse_if_named(reading);
        failure_note(&reading->fault, contacts->path, set->contact_origin.line[k / 2],
                     "%s is %" PRId64 "; no body has that id", k % 2 ? "b" : "a", (int64_t)ends[k]);
    }
    received_release(&bodies);
    received_release(&asked);
    received_release(&answers);
}

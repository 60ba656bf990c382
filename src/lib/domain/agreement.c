#include "agreement.h"

#include <math.h>
#include <stdio.h>

struct value {
    double number;
    char word[24];
};

struct columns {
    column_mask given, wanted;
    uint64_t dimensions;
};

/* Each part comes from one rank. The others leave it 0, so a sum hands it to all. */
union standard {
    struct {
        struct value options[MOST_OPTIONS];
        struct columns bodies, contacts;
    };
    int64_t
        words[(MOST_OPTIONS * sizeof(struct value) + 2 * sizeof(struct columns)) / sizeof(int64_t)];
};

static carom_status check_options(const struct option *own, const struct value *first,
                                  struct error *error)
{
    for (; own->name; own++, first++) {
        if (own->word && strcmp(own->word, first->word) != 0)
            return error_set(error, CAROM_BAD_ARGUMENT, NOWHERE, "%s is %s, but is %s on rank 0",
                             own->name, own->word, first->word);
        if (own->number != first->number && !(isnan(own->number) && isnan(first->number)))
            return error_set(error, CAROM_BAD_ARGUMENT, NOWHERE,
                             "%s is %.17g, but is %.17g on rank 0", own->name, own->number,
                             first->number);
    }
    return CAROM_OK;
}

static carom_status check_columns(const char *table, const char *const *names, column_mask own,
                                  column_mask standard, int rank, struct error *error)
{
    if (own == standard)
        return CAROM_OK;
    const int column = __builtin_ctzll(own ^ standard);
    return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, names[column], CAROM_NO_ROW},
                     own & COLUMN(column) ? "%s is given, but is missing on rank %d"
                                          : "%s is missing, but is given on rank %d",
                     names[column], rank);
}

/* The lowest with rows, from the most of these. */
static double claim_to_lead(const struct ranks *ranks, size_t rows)
{
    return rows > 0 ? ranks_count(ranks) - own_rank(ranks) : 0;
}

static int leader(const struct ranks *ranks, double claim)
{
    return claim > 0 ? ranks_count(ranks) - (int)claim : 0;
}

static void take_columns(const union standard *standard, uint64_t dimensions,
                         struct body_table *bodies, struct contact_table *contacts)
{
    bodies->given = standard->bodies.given;
    bodies->wanted = standard->bodies.wanted;
    contacts->given = standard->contacts.given;
    contacts->wanted = standard->contacts.wanted;
    contacts->has_tensors = has_tensors(bodies);
    bodies->space = contacts->space = dimensions == 3 ? &space_3d : &space_2d;
}

carom_status agree_on_call(struct ranks *ranks, const struct option *options,
                           struct body_table *bodies, struct contact_table *contacts,
                           struct error *error)
{
    double claims[] = {claim_to_lead(ranks, bodies->count), claim_to_lead(ranks, contacts->count)};
    ranks_most(ranks, claims, 2);
    /* With no contact anywhere, the bodies' rank says whether this is a step. */
    const int of_bodies = leader(ranks, claims[0]),
              of_contacts = leader(ranks, claims[claims[1] > 0]);
    union standard standard = {.words = {0}};
    for (size_t k = 0; own_rank(ranks) == 0 && options[k].name; k++) {
        standard.options[k].number = options[k].number;
        strncat(standard.options[k].word, options[k].word ? options[k].word : "",
                sizeof standard.options[k].word - 1);
    }
    if (own_rank(ranks) == of_bodies)
        standard.bodies = (struct columns){bodies->given, bodies->wanted, 0};
    if (own_rank(ranks) == of_contacts)
        standard.contacts =
            (struct columns){contacts->given, contacts->wanted, contacts->space->dimensions};
    if (!ranks_sum(ranks, standard.words, sizeof standard.words / sizeof *standard.words))
        return ranks_stopped(error);

    carom_status status = check_options(options, standard.options, error);
    if (status == CAROM_OK && bodies->count > 0)
        status = check_columns("bodies", body_column_names, bodies->given, standard.bodies.given,
                               of_bodies, error);
    if (status == CAROM_OK && bodies->count > 0)
        status = check_columns("bodies", body_output_names, bodies->wanted, standard.bodies.wanted,
                               of_bodies, error);
    if (status == CAROM_OK && contacts->count > 0)
        status = check_columns("contacts", contact_column_names, contacts->given,
                               standard.contacts.given, of_contacts, error);
    if (status == CAROM_OK && contacts->count > 0)
        status = check_columns("contacts", contact_output_names, contacts->wanted,
                               standard.contacts.wanted, of_contacts, error);
    if (status != CAROM_OK)
        return status;
    if (!ranks_agree(ranks, true))
        return ranks_stopped(error);
    take_columns(&standard, standard.contacts.dimensions, bodies, contacts);
    return CAROM_OK;
}

struct sent_error {
    carom_status status;
    int rank;
    size_t row;
    struct error_names names;
    char cause[400];
};

/* A bad value on one rank may make the results of others overflow. */
static int weight_of(const carom_error *error)
{
    return 1 + (error->row != CAROM_NO_ROW) + 2 * (error->status != CAROM_OVERFLOW);
}

carom_status agree_on_error(struct ranks *ranks, carom_status status, struct error *error,
                            struct error_names *names)
{
    if (ranks_agree(ranks, status == CAROM_OK))
        return CAROM_OK;
    if (ranks->lacks_memory) {
        error_set(error, CAROM_NO_MEMORY, NOWHERE, "out of memory for what it shares with others");
        error->public.rank = own_rank(ranks);
    }
    const carom_error *own = &error->public;
    const int count = ranks_count(ranks), weight = ranks->has_failed ? weight_of(own) : 0;
    ranks_begin(ranks);
    const double most =
        most_of_ranks(ranks, (double)weight * count + (count - 1 - own_rank(ranks)));
    struct sent_error sent = {own->status, own->rank, own->row, {"", ""}, ""};
    strncat(sent.names.table, own->table, sizeof sent.names.table - 1);
    strncat(sent.names.column, own->column, sizeof sent.names.column - 1);
    strncat(sent.cause, own->cause, sizeof sent.cause - 1);
    ranks_broadcast(ranks, count - 1 - (int)((int64_t)most % count), &sent, sizeof sent);
    *names = sent.names;
    error_set(error, sent.status, (struct place){names->table, names->column, sent.row}, "%s",
              sent.cause);
    char place[32];
    const size_t length = (size_t)snprintf(place, sizeof place, "rank %d: ", sent.rank);
    memmove(error->text + length, error->text, strlen(error->text) + 1);
    memcpy(error->text, place, length);
    error->public.cause += length;
    error->public.rank = sent.rank;
    return sent.status;
}

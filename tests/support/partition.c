#include "partition.h"

struct share {
    struct set set;
    struct solution solution;
    size_t *body_rows, *contact_rows;
    struct trial_result result; /* with the rows as the library gave them */
    bool error_is_of_bodies, has_written;
};

struct deal {
    struct settings settings;
    struct trial trial;
    struct share shares[MOST_THREAD_RANKS];
};

static void *allocate(size_t count, size_t bytes)
{
    void *block = calloc(count + 1, bytes);
    CHECK(block);
    return block;
}

struct pair_row {
    uint64_t pair;
    size_t row;
};

static int by_pair_and_row(const void *left, const void *right)
{
    const struct pair_row *a = left, *b = right;
    return a->pair != b->pair ? (a->pair < b->pair ? -1 : 1) : a->row < b->row ? -1 : 1;
}

/* The rank of each contact. */
static int *deal_contacts(const struct set *set, struct trial trial)
{
    const bool spares_one =
        trial.ranks > 1 && (trial.dealing == DEAL_ONE_EMPTY || trial.dealing == DEAL_ALL_BODIES);
    const size_t takers = trial.ranks > 0 ? (size_t)trial.ranks - spares_one : 1;
    struct random random = {trial.seed};
    struct pair_row *sorted = allocate(set->contacts, sizeof *sorted);
    int *ranks = allocate(set->contacts, sizeof *ranks), rank = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const uint64_t a = set->a[row], b = set->b[row];
        sorted[row] = (struct pair_row){a < b ? a << 32 | b : b << 32 | a, row};
    }
    qsort(sorted, set->contacts, sizeof *sorted, by_pair_and_row);
    for (size_t k = 0; k < set->contacts; k++) {
        if (k == 0 || sorted[k].pair != sorted[k - 1].pair || trial.dealing == DEAL_ROWS)
            rank = trial.dealing == DEAL_PAIRS || trial.dealing == DEAL_ROWS
                       ? (int)random_below(&random, takers)
                       : (int)(sorted[k].row * takers / set->contacts);
        ranks[sorted[k].row] = rank + (spares_one && trial.dealing == DEAL_ONE_EMPTY);
    }
    free(sorted);
    return ranks;
}

static bool has_nothing(struct trial trial, int rank)
{
    return trial.dealing == DEAL_ONE_EMPTY && trial.ranks > 1 && rank == 0;
}

/* For each body, a bit for each rank that has it. */
static unsigned *deal_bodies(const struct set *set, struct trial trial, const int *contact_ranks)
{
    const size_t first = has_nothing(trial, 0);
    unsigned *holders = allocate(set->bodies, sizeof *holders);
    for (size_t row = 0; row < set->contacts; row++) {
        holders[set->a[row]] |= 1u << contact_ranks[row];
        holders[set->b[row]] |= 1u << contact_ranks[row];
    }
    for (size_t row = 0; row < set->bodies; row++)
        if (trial.dealing == DEAL_ALL_BODIES || trial.ranks == 0)
            holders[row] = ~0u;
        else if (!holders[row])
            holders[row] = 1u << (first + row % ((size_t)trial.ranks - first));
    return holders;
}

static void shuffle(struct random *random, size_t *rows, size_t count)
{
    for (size_t k = 1; k < count; k++) {
        const size_t other = random_below(random, k + 1), row = rows[k];
        rows[k] = rows[other];
        rows[other] = row;
    }
}

static column_mask present_columns(const struct reals *columns, size_t count)
{
    column_mask mask = 0;
    for (size_t k = 0; k < count; k++)
        mask |= reals_present(columns[k]) ? COLUMN(k) : 0;
    return mask;
}

static void *address_of(struct reals column, size_t row)
{
    return (char *)reals_data(column) + reals_bytes(column, row);
}

static void copy_rows(const struct reals *to, const struct reals *from, column_mask columns,
                      const size_t *rows, size_t count)
{
    EACH_COLUMN (k, columns)
        for (size_t row = 0; row < count; row++)
            memcpy(address_of(to[k], row), address_of(from[k], rows[row]), reals_bytes(to[k], 1));
}

static void fill_share(struct share *share, const struct set *set)
{
    struct set *own = &share->set;
    const column_mask of_bodies = present_columns(set->body, BODY_COLUMNS),
                      of_contacts = present_columns(set->contact, CONTACT_COLUMNS);
    CHECK(set_reserve_bodies(own, own->bodies + 1, 0, of_bodies) && set_reserve_id_numbers(own));
    CHECK(set_reserve_contacts(own, own->contacts + 1, of_contacts));
    copy_rows(own->body, set->body, of_bodies, share->body_rows, own->bodies);
    copy_rows(own->contact, set->contact, of_contacts, share->contact_rows, own->contacts);
    uint32_t *own_row = allocate(set->bodies, sizeof *own_row);
    for (size_t k = 0; k < own->bodies; k++) {
        const size_t row = share->body_rows[k];
        own_row[row] = (uint32_t)k;
        own->id_number[k] = set->id_number ? set->id_number[row] : row;
    }
    for (size_t k = 0; k < own->contacts; k++) {
        own->a[k] = own_row[set->a[share->contact_rows[k]]];
        own->b[k] = own_row[set->b[share->contact_rows[k]]];
    }
    free(own_row);
    CHECK(solution_create(&share->solution, own));
}

static int count_of_shares(struct trial trial)
{
    return trial.ranks > 0 ? trial.ranks : 1;
}

static void deal_out(struct deal *deal, const struct set *set)
{
    const struct trial trial = deal->trial;
    int *contact_ranks = deal_contacts(set, trial);
    unsigned *holders = deal_bodies(set, trial, contact_ranks);
    for (int rank = 0; rank < count_of_shares(trial); rank++) {
        struct share *share = &deal->shares[rank];
        struct set *own = &share->set;
        *own = (struct set){.label = "share",
                            .precision = set->precision,
                            .space = set->space,
                            .capture = set->capture};
        share->body_rows = allocate(set->bodies, sizeof(size_t));
        share->contact_rows = allocate(set->contacts, sizeof(size_t));
        for (size_t row = 0; row < set->bodies; row++)
            if (holders[row] >> rank & 1)
                share->body_rows[own->bodies++] = row;
        for (size_t row = 0; row < set->contacts; row++)
            if (contact_ranks[row] == rank)
                share->contact_rows[own->contacts++] = row;
        struct random random = {trial.seed + (uint64_t)rank};
        if (trial.ranks > 0 && random.state % 2) {
            shuffle(&random, share->body_rows, own->bodies);
            shuffle(&random, share->contact_rows, own->contacts);
        }
        fill_share(share, set);
    }
    free(contact_ranks);
    free(holders);
}

/* With NaNs, so that a row that is never written shows. */
static void paint(carom_output output, size_t rows)
{
    if (output.data)
        memset(output.data, 0xff, rows * (size_t)output.stride);
}

#define PAINT_BODIES(constant, member) paint(view->bodies.member, view->bodies.count);
#define PAINT_CONTACTS(constant, member) paint(view->contacts.member, view->contacts.count);

static void paint_outputs(const struct view *view)
{
    EACH_BODY_OUTPUT(PAINT_BODIES)
    EACH_CONTACT_OUTPUT(PAINT_CONTACTS)
}

static void note_error(struct share *share, const carom_error *error)
{
    share->result.error_rank = error->rank;
    share->result.error_row = error->row;
    share->error_is_of_bodies = strcmp(error->table, "bodies") == 0;
    snprintf(share->result.message, sizeof share->result.message, "%s", error->message);
}

static void work_on_share(struct transport *transport, void *context)
{
    struct deal *deal = context;
    const struct trial *trial = &deal->trial;
    const int rank = transport ? transport->rank : 0;
    struct share *share = &deal->shares[rank];
    struct view view;
    view_open(&view, &share->set, &share->solution, false);
    paint_outputs(&view);
    if (has_nothing(*trial, rank))
        view =
            (struct view){.bodies.size = sizeof view.bodies, .contacts.size = sizeof view.contacts};
    struct dealt dealt = {rank,
                          NULL,
                          view.bodies,
                          view.contacts,
                          set_dt(&share->set),
                          share->body_rows,
                          share->contact_rows};
    if (carom_create(&dealt.solver) ||
        (transport && carom_private_set_transport(dealt.solver, transport, carom_version())) ||
        use_settings(dealt.solver, &share->set, deal->settings)) {
        fprintf(stderr, "rank %d: %s\n", rank, carom_last_error(dealt.solver)->message);
        abort();
    }
    solver_use(dealt.solver, trial->variant);
    carom_set_measures(dealt.solver,
                       CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY | CAROM_MEASURE_SCALE);

    carom_outcome *outcome = &share->result.outcome;
    *outcome = (carom_outcome){.size = sizeof *outcome, .growing_contact = CAROM_NO_ROW};
    if (trial->before_plan)
        trial->before_plan(&dealt, trial->context);
    carom_status status = carom_plan(dealt.solver, &dealt.bodies, &dealt.contacts);
    if (status == CAROM_OK && trial->before_solve)
        trial->before_solve(&dealt, trial->context);
    const uint64_t before = solution_checksum(&share->solution);
    if (status == CAROM_OK)
        status =
            procedure_of(&share->set)->moves
                ? carom_step(dealt.solver, &dealt.bodies, &dealt.contacts, dealt.dt, NULL, outcome)
                : carom_solve(dealt.solver, &dealt.bodies, &dealt.contacts, outcome);
    share->result.status = status;
    share->has_written = solution_checksum(&share->solution) != before;
    note_error(share, carom_last_error(dealt.solver));
    if (trial->at_end)
        trial->at_end(&dealt, trial->context);
    carom_destroy(dealt.solver);
}

enum { OUTCOME_TEXT = 400 };

/* All that is of the whole set. */
static void describe(const carom_outcome *of, char text[OUTCOME_TEXT])
{
    snprintf(text, OUTCOME_TEXT,
             "%s, %s, type %d: %d sweeps, %s (%d), residual %a of %a, energy %a to %a, %zu colours,"
             " %zu overflow, %zu manifolds, row %zu grows",
             of->ordering, of->method, (int)of->precision, of->sweeps,
             carom_verdict_name(of->verdict), of->converged, of->residual, of->residual_scale,
             of->energy_before, of->energy_after, of->colours, of->overflow, of->manifolds,
             of->growing_contact);
}

static void expect_same_outcome(const carom_outcome *found, const carom_outcome *expected,
                                const char *what)
{
    char texts[2][OUTCOME_TEXT];
    describe(found, texts[0]);
    describe(expected, texts[1]);
    EXPECT(strcmp(texts[0], texts[1]) == 0, "%s:\n  %s\nand not\n  %s", what, texts[0], texts[1]);
}

static void expect_agreement(const struct deal *deal)
{
    const struct trial_result *first = &deal->shares[0].result;
    for (int rank = 0; rank < count_of_shares(deal->trial); rank++) {
        const struct trial_result *own = &deal->shares[rank].result;
        EXPECT(own->status == first->status && strcmp(own->message, first->message) == 0 &&
                   own->error_rank == first->error_rank && own->error_row == first->error_row,
               "rank %d has status %d, \"%s\", and rank 0 has %d, \"%s\"", rank, own->status,
               own->message, first->status, first->message);
        if (own->status != CAROM_OK) {
            EXPECT(!deal->shares[rank].has_written, "rank %d wrote, after: %s", rank, own->message);
            continue;
        }
        expect_same_outcome(&own->outcome, &first->outcome, "a rank's outcome is not rank 0's");
        CHECK(own->outcome.ranks == count_of_shares(deal->trial) || deal->trial.ranks == 0);
        CHECK(own->outcome.growing_rank == first->outcome.growing_rank);
    }
}

static size_t row_in_whole(const struct deal *deal, int rank, size_t row, bool of_bodies)
{
    if (row == CAROM_NO_ROW)
        return row;
    CHECK(rank >= 0 && rank < count_of_shares(deal->trial));
    const struct share *share = &deal->shares[rank];
    /* A test may have given a longer table of its own. */
    if (row >= (of_bodies ? share->set.bodies : share->set.contacts))
        return CAROM_NO_ROW;
    return (of_bodies ? share->body_rows : share->contact_rows)[row];
}

static void gather(const struct deal *deal, const struct solution *solution)
{
    struct solution_column whole[SOLUTION_COLUMNS], part[SOLUTION_COLUMNS];
    const size_t columns = solution_columns(solution, whole);
    bool *has_come = allocate(solution->bodies, sizeof *has_come);
    for (int rank = 0; rank < count_of_shares(deal->trial); rank++) {
        const struct share *share = &deal->shares[rank];
        solution_columns(&share->solution, part);
        for (size_t k = 0; k < columns; k++) {
            const size_t bytes = reals_bytes(part[k].values, 1);
            for (size_t at = 0; at < part[k].rows; at++) {
                const size_t row = row_in_whole(deal, rank, at, part[k].of_bodies);
                void *to = address_of(whole[k].values, row), *from = address_of(part[k].values, at);
                EXPECT(!part[k].of_bodies || !has_come[row] || memcmp(to, from, bytes) == 0,
                       "%s of body %zu is %a on rank %d, and %a on a lower one", part[k].name, row,
                       reals_at(part[k].values, at), rank, reals_at(whole[k].values, row));
                memcpy(to, from, bytes);
            }
        }
        for (size_t at = 0; at < share->set.bodies; at++)
            has_come[share->body_rows[at]] = true;
    }
    free(has_come);
}

struct trial_result run_trial(const struct set *set, struct settings settings, struct trial trial,
                              struct solution *solution)
{
    CHECK(trial.ranks >= 0 && trial.ranks <= MOST_THREAD_RANKS && solution_create(solution, set));
    /* Or each solver would load and unload them all, which takes longer than a small trial. */
    setenv("HWLOC_PLUGINS_PATH", "", false);
    struct deal *deal = allocate(0, sizeof *deal);
    deal->settings = settings;
    deal->settings.ordering = &ordering_hashed;
    deal->trial = trial;
    deal_out(deal, set);
    if (trial.ranks > 0)
        run_on_ranks(trial.ranks, work_on_share, deal);
    else
        work_on_share(NULL, deal);

    expect_agreement(deal);
    struct trial_result result = deal->shares[0].result;
    result.error_row =
        row_in_whole(deal, result.error_rank, result.error_row, deal->shares[0].error_is_of_bodies);
    if (result.status == CAROM_OK) {
        carom_outcome *outcome = &result.outcome;
        outcome->growing_contact =
            row_in_whole(deal, outcome->growing_rank, outcome->growing_contact, false);
        gather(deal, solution);
    }
    for (int rank = 0; rank < count_of_shares(trial); rank++) {
        struct share *share = &deal->shares[rank];
        set_release(&share->set);
        solution_release(&share->solution);
        free(share->body_rows);
        free(share->contact_rows);
    }
    free(deal);
    return result;
}

static void expect_same_bits(const struct solution *found, const struct solution *expected,
                             const char *what)
{
    struct solution_column ours[SOLUTION_COLUMNS], theirs[SOLUTION_COLUMNS];
    const size_t columns = solution_columns(found, ours);
    solution_columns(expected, theirs);
    for (size_t k = 0; k < columns; k++)
        for (size_t row = 0; row < ours[k].rows; row++)
            EXPECT(memcmp(address_of(ours[k].values, row), address_of(theirs[k].values, row),
                          reals_bytes(ours[k].values, 1)) == 0,
                   "%s: %s of row %zu is %a, and not %a", what, ours[k].name, row,
                   reals_at(ours[k].values, row), reals_at(theirs[k].values, row));
}

carom_outcome expect_bits_of_one_process(const struct set *set, struct settings settings,
                                         struct trial trial)
{
    char what[sizeof set->label + 80];
    snprintf(what, sizeof what, "%s on %d ranks, dealing %d, seed %llu", set->label, trial.ranks,
             (int)trial.dealing, (unsigned long long)trial.seed);
    struct solution alone, together;
    const struct trial lone = {.variant = {.kernel = trial.variant.kernel, .threads = 1}};
    const struct trial_result expected = run_trial(set, settings, lone, &alone);
    EXPECT(expected.status == CAROM_OK, "%s alone: %s", set->label, expected.message);
    const struct trial_result found = run_trial(set, settings, trial, &together);
    EXPECT(found.status == CAROM_OK, "%s: %s", what, found.message);
    expect_same_bits(&together, &alone, what);
    expect_same_outcome(&found.outcome, &expected.outcome, what);
    solution_release(&alone);
    solution_release(&together);
    return found.outcome;
}

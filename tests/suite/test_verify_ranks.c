/* Verification on ranks passes what is right and finds planted faults, and an answer is judged on
 * shares as on the whole set. */
#include "support.h"
#include "thread_ranks.h"

#include "suite/ranks/verify_ranks.h"
#include "suite/util/json.h"

enum { RANKS = 3 };

/* It spoils one rank's share, or its solution if there is one. */
typedef void fault(struct set *share, const struct solution *solution);

struct job {
    struct set whole;
    fault *plant;
    json_t *results; /* rank 0's */
    struct answer answers[RANKS];
    bool ran[RANKS];
};

struct rank_state {
    struct ranks ranks;
    carom_solver *alone, *joined;
    struct share share;
    struct settings settings;
    struct failure failure;
};

static bool join(struct rank_state *self, struct transport *transport, const struct job *job)
{
    *self = (struct rank_state){.settings = with_sweeps(3)};
    self->settings.ordering = &ordering_hashed;
    return ranks_open(&self->ranks, transport) && carom_create(&self->alone) == CAROM_OK &&
           carom_create(&self->joined) == CAROM_OK &&
           solver_join(self->joined, &self->ranks, &self->failure) &&
           deal_set(&self->share, &self->ranks, &job->whole, PARTITION_BLOCKS, 0, &self->failure);
}

static void leave(struct rank_state *self)
{
    set_release(&self->share.set);
    carom_destroy(self->joined);
    carom_destroy(self->alone);
    ranks_close(&self->ranks);
}

static void verify_as_rank(struct transport *transport, void *context)
{
    struct job *job = context;
    const int rank = transport->rank;
    struct rank_state self;
    struct selection selection = {.kernels = {kernel_table[0]},
                                  .kernel_count = 1,
                                  .schedules = {&schedule_colour},
                                  .schedule_count = 1};
    selection_add_threads(&selection, 1);
    selection_complete(&selection);
    json_auto_t *results = json_array(), *skipped = json_array();
    if (join(&self, transport, job)) {
        struct verification verification = {
            self.alone, &selection, self.settings,        "",
            results,    skipped,    .ranks = &self.ranks, .solver_of_ranks = self.joined};
        self.share.whole = job->whole;
        if (job->plant)
            job->plant(&self.share.set, NULL);
        job->ran[rank] = verify_on_ranks(&verification, &self.share, "set", &self.failure);
    }
    if (rank == 0)
        job->results = json_incref(results);
    leave(&self);
}

/* Its last body moves, and touches nothing. */
static void make_set(struct set *set)
{
    generate_or_fail(set, "pile:300,varied=2");
    CHECK(set_reserve_bodies(set, set->bodies + 1, 0, 0));
    const size_t last = set->bodies++;
    set->id_number[last] = 12345;
    reals_put(set->body[BODY_INV_MASS], last, 1);
    reals_put(set->body[BODY_VX], last, 1);
}

/* Only the share as it was loaded has the fault. */
static void expect_fault(fault *plant, const char *words)
{
    struct job job = {.plant = plant};
    make_set(&job.whole);
    json_decref(json_object()); /* the first seeds Jansson's hashes */
    run_on_ranks(RANKS, verify_as_rank, &job);
    CHECK(job.ran[0] && job.ran[RANKS - 1] && json_array_size(job.results) == PARTITIONS + 1);
    for (size_t k = 0; k <= PARTITIONS; k++) {
        const json_t *result = json_array_get(job.results, k);
        const char *found = text_at(result, "fault");
        EXPECT(k == 0 && plant ? strstr(found, words) != NULL : !*found, "%s: \"%s\"",
               text_at(result, "partition"), found);
        CHECK(!*found || strstr(text_at(result, "repeat"), "mpiexec -n 3 carom verify set"));
    }
    json_decref(job.results);
    set_release(&job.whole);
}

static bool is_rank_1(const struct set *share)
{
    return own_rank(share->whole.ranks) == 1;
}

/* Its first copy of a moving body that another rank answers for. */
static size_t first_copy(const struct set *share)
{
    size_t body = 1;
    while (body + 1 < share->bodies && (set_answers_for(share, body) || set_is_fixed(share, body)))
        body++;
    return body;
}

#define FAULT(name)                                                                                \
    static void name(struct set *share, __attribute__((unused)) const struct solution *solution)

FAULT(change_a_bias)
{
    if (is_rank_1(share))
        reals_put(share->contact[CONTACT_BIAS], 0, -100);
}

FAULT(spoil_a_friction)
{
    for (size_t row = 0; row < share->contacts; row++)
        if (whole_contact_row(share, row) == 150)
            reals_put(share->contact[CONTACT_FRICTION], row, -1);
}

FAULT(mistake_a_copy_for_another_body)
{
    const size_t body = first_copy(share);
    if (is_rank_1(share))
        share->whole.body_row[body] = share->whole.body_row[body - 1];
}

FAULT(weigh_down_the_free_body)
{
    if (whole_body_row(share, share->bodies - 1) == whole_bodies(share) - 1)
        reals_put(share->body[BODY_INV_MASS], share->bodies - 1, 0.5);
}

FAULT(change_a_copy_of_the_result)
{
    if (is_rank_1(share))
        reals_put(solution->velocity[0], first_copy(share), 100);
}

TEST(ranks_that_are_right_pass_in_every_partition)
{
    expect_fault(NULL, NULL);
}

TEST(other_bits_copies_or_measures_and_a_refusal_each_fail)
{
    expect_fault(change_a_bias, "scalar gives");
    expect_fault(mistake_a_copy_for_another_body, "the copies of body");
    expect_fault(weigh_down_the_free_body, "the energy before is");
    expect_fault(spoil_a_friction, "row 150: friction is -1; it must be 0 or more (on rank ");
}

static void judge_as_rank(struct transport *transport, void *context)
{
    struct job *job = context;
    const int rank = transport->rank;
    struct rank_state self;
    struct solution solution = {.bodies = 0};
    struct set *set = &self.share.set;
    const bool good = join(&self, transport, job) && solution_create(&solution, set) &&
                      solve_set(self.joined, set, self.settings, scalar_variant(), &solution, NULL,
                                &self.failure);
    if (good && job->plant)
        job->plant(set, &solution);
    job->ran[rank] =
        good && judge_answer(set, self.settings, &solution, &job->answers[rank], &self.failure);
    solution_release(&solution);
    leave(&self);
}

TEST(shares_are_judged_as_the_whole_is_and_all_learn_of_a_fault_on_one)
{
    struct job job = {.plant = NULL};
    struct settings settings = with_sweeps(3);
    struct solution solution;
    struct answer due;
    struct failure failure;
    settings.ordering = &ordering_hashed;
    make_set(&job.whole);
    solve_or_fail(kernel_table[0], &job.whole, settings, &solution);
    CHECK(judge_answer(&job.whole, settings, &solution, &due, &failure));
    run_on_ranks(RANKS, judge_as_rank, &job);
    for (int rank = 0; rank < RANKS; rank++) {
        const struct answer *found = &job.answers[rank];
        CHECK(job.ran[rank] && found->residual == due.residual && found->scale == due.scale);
        CHECK(found->worst_contact == due.worst_contact && found->balance.mark == MARK_PASS);
        CHECK(strcmp(found->of_residual.text, due.of_residual.text) == 0);
    }
    job.plant = change_a_copy_of_the_result;
    run_on_ranks(RANKS, judge_as_rank, &job);
    for (int rank = 0; rank < RANKS; rank++)
        CHECK(job.ran[rank] && strstr(job.answers[rank].balance.text, "ends with vx = 100,"));
    solution_release(&solution);
    set_release(&job.whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_that_are_right_pass_in_every_partition),
        cmocka_unit_test(other_bits_copies_or_measures_and_a_refusal_each_fail),
        cmocka_unit_test(shares_are_judged_as_the_whole_is_and_all_learn_of_a_fault_on_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

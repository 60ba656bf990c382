#include "verify_ranks.h"

#include "suite/set/copies.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"
#include "suite/verify/measured_solve.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void keep_kernels_of_all_ranks(struct verification *verification, struct selection *selection)
{
    const struct selection own = *selection;
    selection->kernel_count = 0;
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++) {
        bool is_here = false;
        for (size_t k = 0; k < own.kernel_count; k++)
            is_here |= own.kernels[k] == *kernel;
        const bool is_everywhere = !on_any_rank(verification->ranks, !is_here);
        if (is_everywhere && !(*kernel)->inexact)
            selection->kernels[selection->kernel_count++] = *kernel;
        else if (is_here)
            verification_skip(verification, (*kernel)->name,
                              is_everywhere ? "is inexact, and ranks are checked by their bits"
                                            : "does not run on every rank");
    }
}

bool load_share_and_whole(struct share *share, struct ranks *ranks, const char *input,
                          const struct load_options *options, struct failure *failure)
{
    if (!load_share(share, ranks, input, options, failure))
        return false;
    struct load_options again = *options;
    again.read.warn = NULL;
    const bool good = !ranks || own_rank(ranks) > 0 || share->has_whole ||
                      load_set(&share->whole, input, &again, failure);
    share->has_whole = ranks != NULL;
    sleep_until_all(ranks);
    return all_succeed(ranks, good, failure);
}

/* A solve. Only rank 0 has the solution, which is of the whole set. */
struct whole_result {
    struct solution solution;
    struct measured_solve measured;
};

static void check_outcome(const struct measured_solve *due, const struct measured_solve *found,
                          struct finding *finding)
{
#define BOTH(name, member)                                                                         \
    {                                                                                              \
        name, (double)due->member, (double)found->member                                           \
    }
    const struct {
        const char *name;
        double due, found;
    } measures[] = {BOTH("count of colours", outcome.colours),
                    BOTH("overflow", outcome.overflow),
                    BOTH("count of manifolds", outcome.manifolds),
                    BOTH("count of sweeps", outcome.sweeps),
                    BOTH("residual", outcome.residual),
                    BOTH("residual's scale", outcome.residual_scale),
                    BOTH("energy before", outcome.energy_before),
                    BOTH("energy after", outcome.energy_after),
                    BOTH("growing contact", growing_contact)};
#undef BOTH
    for (size_t k = 0; finding->mark == MARK_PASS && k < COUNT_OF(measures); k++)
        if (measures[k].found != measures[k].due &&
            !(isnan(measures[k].found) && isnan(measures[k].due)))
            finding_fail(finding, SIZE_MAX, "the %s is %.17g; one process gives %.17g",
                         measures[k].name, measures[k].found, measures[k].due);
    if (finding->mark == MARK_PASS && found->verdict != due->verdict)
        finding_fail(finding, SIZE_MAX, "the verdict is %s; one process gives %s",
                     carom_verdict_name(found->verdict), carom_verdict_name(due->verdict));
}

/* Only one copy of a body is gathered. The others agree with it if the most of their hashes is also
 * the least. */
static bool check_copies(const struct set *set, const struct solution *solution,
                         struct finding *finding)
{
    struct solution_column columns[SOLUTION_COLUMNS];
    const size_t count = solution_columns(solution, columns);
    double(*hashes)[2] = calloc(set->bodies + 1, sizeof *hashes);
    for (size_t body = 0; hashes && body < set->bodies; body++) {
        uint64_t hash = 0;
        for (size_t k = 0; k < count; k++)
            hash += columns[k].of_bodies ? hash_of_value(k, 0, columns[k].values, body) : 0;
        hashes[body][0] = (double)(hash >> 11);
        hashes[body][1] = -hashes[body][0];
    }
    const bool good = hashes && combine_copies(set, *hashes, 2, 2);
    finding_pass(finding);
    for (size_t body = 0; good && finding->mark == MARK_PASS && body < set->bodies; body++)
        if (hashes[body][0] != -hashes[body][1])
            finding_fail(finding, first_contact_of(set, body),
                         "the copies of body %" PRIu64 " end unlike", whole_body_row(set, body));
    if (good)
        agree_on_finding(set, finding);
    free(hashes);
    return good;
}

struct trial {
    struct verification *verification;
    const struct set *whole;
    const char *input;
    struct whole_result due;
};

static bool judge_share(const struct trial *trial, const struct share *share,
                        const struct solution *own, struct whole_result *found,
                        struct verdict *verdict, struct failure *failure)
{
    struct ranks *ranks = trial->verification->ranks;
    const struct settings settings = trial->verification->settings;
    struct finding *bits = &verdict->findings[CHECK_BITS], of_copies;
    verdict->checksum = result_checksum(&share->set, settings, own);
    if (!all_succeed(ranks,
                     check_copies(&share->set, own, &of_copies) ||
                         set_out_of_memory(&share->set, failure),
                     failure) ||
        !gather_solution(share, own, &found->solution, failure))
        return false;
    finding_pass(bits);
    if (own_rank(ranks) > 0)
        return true;
    check_bits(trial->whole, NULL, &trial->due.solution, &found->solution, bits);
    if (bits->mark == MARK_PASS)
        *bits = of_copies;
    check_outcome(&trial->due.measured, &found->measured, bits);
    if (bits->mark == MARK_PASS &&
        verdict->checksum != result_checksum(trial->whole, settings, &trial->due.solution))
        finding_fail(bits, SIZE_MAX, "the checksum is not that of one process");
    return true;
}

static bool verify_share(const struct trial *trial, const struct share *share,
                         const char *partition, struct variant variant, struct failure *failure)
{
    struct verification *verification = trial->verification;
    struct ranks *ranks = verification->ranks;
    const struct set *set = &share->set;
    struct solution own;
    struct whole_result found = {.solution.bodies = 0};
    struct verdict verdict = {.agreement = {NAN, NAN}};
    bool good =
        all_succeed(ranks, solution_create(&own, set) || set_out_of_memory(set, failure), failure);
    if (good)
        fill_with_nan(set, &own);
    if (good &&
        all_succeed(ranks,
                    solve_and_measure(verification->solver_of_ranks, set, verification->settings,
                                      variant, &own, &found.measured, failure),
                    failure)) {
        verdict.outcome = found.measured.outcome;
        good = judge_share(trial, share, &own, &found, &verdict, failure);
    } else if (good) {
        finding_fail(&verdict.findings[CHECK_BITS], SIZE_MAX,
                     "ranks fail on a set that one process solves: %.300s", failure->text);
    }
    if (good)
        json_object_set_new(
            verification_add_variant(verification, set, BY_BITS, trial->input, variant, &verdict),
            "partition", json_string(partition));
    solution_release(&own);
    solution_release(&found.solution);
    return good;
}

static bool solve_alone(struct trial *trial, struct failure *failure)
{
    const struct verification *verification = trial->verification;
    const bool good =
        own_rank(verification->ranks) > 0 ||
        ((solution_create(&trial->due.solution, trial->whole) ||
          set_out_of_memory(trial->whole, failure)) &&
         solve_and_measure(verification->solver, trial->whole, verification->settings,
                           scalar_variant(), &trial->due.solution, &trial->due.measured, failure));
    sleep_until_all(verification->ranks);
    return all_succeed(verification->ranks, good, failure);
}

bool verify_on_ranks(struct verification *verification, const struct share *loaded,
                     const char *input, struct failure *failure)
{
    enum { WAYS = PARTITIONS + 1 }; /* the first is as it was loaded */
    struct trial trial = {verification, &loaded->whole, input, .due.solution.bodies = 0};
    struct selection selection;
    const size_t variants = select_variants(verification, &loaded->set, input, &selection),
                 turns = variants > WAYS ? variants : WAYS, first_turn = verification->compared;
    const bool takes_turns = verification->partitions_take_turns;
    bool good = variants == 0 || solve_alone(&trial, failure);
    for (size_t way = 0; good && variants > 0 && way < WAYS; way++) {
        struct share dealt = {.has_whole = false};
        good = way == 0 || deal_set(&dealt, verification->ranks, trial.whole, way - 1, 1, failure);
        for (size_t k = 0; good && k < (takes_turns ? turns : variants); k++) {
            progress_show("verifying", way * turns + k, WAYS * turns);
            if (!takes_turns || (first_turn + k) % WAYS == way)
                good = verify_share(&trial, way == 0 ? loaded : &dealt,
                                    way == 0 ? "loaded" : partition_names[way - 1],
                                    selection_at(&selection, &loaded->set, k % variants), failure);
        }
        share_release(&dealt);
    }
    solution_release(&trial.due.solution);
    return good;
}

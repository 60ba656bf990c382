#include "bench_ranks.h"

#include "bench/subjects/group_subject.h"
#include "suite/ranks/share.h"

#include <limits.h>

struct study {
    const struct arguments *arguments;
    struct groups groups;
    struct workload workloads[MOST_GROUPS]; /* each group's, with a solver of its own */
};

/* With no input, it ends the study. */
struct request {
    char input[PATH_MAX];
    bool loads[MOST_GROUPS];
};

static int counts[MOST_CHOICES];
static size_t counts_given;

static bool is_listed(int count)
{
    for (size_t k = 0; k < counts_given; k++)
        if (counts[k] == count)
            return true;
    return false;
}

TAKER(take_ranks)
{
    struct option one = *option;
    int count;
    one.target.own = &count;
    if (!take_whole(&one, text, arguments, failure))
        return false;
    if (!arguments->ranks)
        return FAIL(failure, "--ranks needs mpiexec, and a build with MPI");
    if (count > ranks_count(arguments->ranks))
        return FAIL(failure, "--ranks has %d, but mpiexec started %d", count,
                    ranks_count(arguments->ranks));
    if (counts_given == MOST_CHOICES)
        return FAIL(failure, "--ranks takes up to %d counts", MOST_CHOICES);
    if (!is_listed(count))
        counts[counts_given++] = count;
    return true;
}

static bool is_timed(int count, int all)
{
    return counts_given > 0 ? is_listed(count) : count == all || (count & (count - 1)) == 0;
}

struct study *study_open(const struct arguments *arguments, struct failure *failure)
{
    const char *lone =
        any_given(arguments, "collection convergence instructions peer-time picture plugin steps");
    if (lone) {
        failure_write(failure, "--%s does not work on ranks; run it without mpiexec", lone);
        return NULL;
    }
    struct study *study = g_new0(struct study, 1);
    study->arguments = arguments;
    study->groups.job = arguments->ranks;
    /* A count that has a set to itself is checked by a group with one rank fewer. */
    const bool needs_witnesses = arguments->weak || counts_given == 1;
    const int all = ranks_count(arguments->ranks);
    bool good = true;
    for (int count = 1; good && count <= all; count++)
        if (is_timed(count, all) || (needs_witnesses && count < all && is_timed(count + 1, all)))
            good = groups_add(&study->groups, count, is_timed(count, all),
                              solver_topology(arguments->solver), failure);
    if (good)
        return study;
    groups_close(&study->groups);
    g_free(study);
    return NULL;
}

const struct groups *study_groups(const struct study *study)
{
    return &study->groups;
}

static void release_shares(struct study *study, size_t index)
{
    struct workload *workload = &study->workloads[index];
    group_release(&study->groups.list[index]);
    workload_close(workload);
    carom_destroy(workload->solver);
    *workload = (struct workload){.solver = NULL};
}

static bool load_shares(struct study *study, size_t index, const char *input, bool warns,
                        struct failure *failure)
{
    struct group *group = &study->groups.list[index];
    struct workload *workload = &study->workloads[index];
    struct ranks *ranks = ranks_of(group);
    struct arguments arguments = *study->arguments;
    if (!warns)
        arguments.input.read.warn = NULL;
    const bool good =
        all_succeed(ranks,
                    carom_create(&workload->solver) == CAROM_OK || FAIL(failure, "out of memory"),
                    failure) &&
        solver_join(workload->solver, ranks, failure) &&
        workload_open_share(workload, &arguments, ranks, input, failure) &&
        group_hold(group, workload->solver, workload->problems, workload->problem_count, failure);
    if (all_succeed(ranks, good, failure))
        return true;
    release_shares(study, index);
    return false;
}

/* The most ranks must take the input. If fewer then cannot, as when it is too large for them, their
 * cases are skipped. */
static struct workload *load_all(struct study *study, const struct request *request,
                                 struct failure *failure)
{
    struct ranks *all = study->groups.job;
    struct workload *smallest = NULL;
    for (size_t k = study->groups.count; k-- > 0;) {
        struct group *group = &study->groups.list[k];
        if (!request->loads[k])
            continue;
        const bool good =
            !group->is_member || load_shares(study, k, request->input, !smallest, &group->trouble);
        sleep_until_all(all);
        if (all_succeed(all, good, &group->trouble)) {
            smallest = &study->workloads[k];
        } else if (!smallest) {
            *failure = group->trouble;
            return NULL;
        }
    }
    return smallest;
}

static void release_all(struct study *study)
{
    for (size_t k = 0; k < study->groups.count; k++)
        release_shares(study, k);
}

void study_serve(struct study *study)
{
    struct failure failure; /* rank 0 is told */
    for (struct request request;;) {
        groups_announce(&study->groups, &request, sizeof request);
        if (!*request.input)
            return;
        load_all(study, &request, &failure);
        serve_subjects(&study->groups);
        release_all(study);
    }
}

void study_close(struct study *study)
{
    if (own_rank(study->groups.job) == 0)
        groups_announce(&study->groups, &(struct request){.input = ""}, sizeof(struct request));
    groups_close(&study->groups);
    g_free(study);
}

static bool gives_product(const struct group *group, const struct selection *selection,
                          int processors)
{
    for (size_t k = 0; group->is_timed && k < selection->thread_count; k++)
        if ((int64_t)group->count * selection->threads[k] == processors)
            return !reason_against_threads(group, selection->threads[k]);
    return false;
}

int next_processors(const struct study *study, const struct selection *selection, int below)
{
    const struct group *first = study->groups.list, *end = first + study->groups.count, *group;
    const char *reason = NULL;
    int64_t next = 0;
    for (group = first; group < end; group++) {
        for (size_t k = 0; group->is_timed && k < selection->thread_count; k++) {
            const int64_t product = (int64_t)group->count * selection->threads[k];
            if (product < below && product > next) {
                next = product;
                reason = reason_against_threads(group, selection->threads[k]);
            }
        }
    }
    if (next == 0)
        return 0;
    for (group = first; group < end; group++)
        if (gives_product(group, selection, (int)next))
            return (int)next;
    print_warning("the set for %d processors is skipped: %s", (int)next, reason);
    return next_processors(study, selection, (int)next);
}

struct workload *study_load(struct study *study, const char *input,
                            const struct selection *selection, int processors,
                            struct failure *failure)
{
    struct request request = {.input = ""};
    size_t loading = 0, last = 0;
    g_strlcpy(request.input, input, sizeof request.input);
    for (size_t k = 0; k < study->groups.count; k++) {
        const struct group *group = &study->groups.list[k];
        request.loads[k] =
            processors ? gives_product(group, selection, processors) : group->is_timed;
        loading += request.loads[k];
        last = request.loads[k] ? k : last;
    }
    if (loading == 1 && last > 0)
        request.loads[last - 1] = true;
    groups_announce(&study->groups, &request, sizeof request);
    return load_all(study, &request, failure);
}

void study_unload(struct study *study)
{
    end_subjects(&study->groups);
    release_all(study);
}

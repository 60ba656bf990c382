#include "groups.h"

#include "suite/ranks/share.h"

#include <glib.h>

bool groups_add(struct groups *groups, int count, bool is_timed, const struct topology *topology,
                struct failure *failure)
{
    struct group *group = &groups->list[groups->count++];
    struct transport *job = groups->job->transport,
                     *few = count > 1 ? job->split(job, count) : NULL;
    *group = (struct group){
        .all = groups, .count = count, .is_timed = is_timed, .is_member = job->rank < count};
    const int sharers = few ? few->ranks_on_processors : group->is_member;
    double most[] = {sharers, (double)sharers / topology_useful_threads(topology)};
    const bool good = (!few || ranks_open(&group->ranks, few) || FAIL(failure, "out of memory")) &&
                      ranks_most(groups->job, most, G_N_ELEMENTS(most));
    group->shares_cores = most[0] > 1;
    group->ranks_per_core = most[1];
    return all_succeed(groups->job, good, failure);
}

void groups_close(struct groups *groups)
{
    for (size_t k = 0; k < groups->count; k++)
        ranks_close(&groups->list[k].ranks);
}

void groups_announce(const struct groups *groups, void *data, size_t bytes)
{
    stop_idle_threads();
    sleep_until_all(groups->job);
    ranks_broadcast(groups->job, 0, data, bytes);
}

bool group_hold(struct group *group, carom_solver *solver, const struct problem *problems,
                size_t count, struct failure *failure)
{
    bool good = true;
    group->fixtures = g_new0(struct fixture, count);
    group->fixture_count = count;
    for (size_t k = 0; good && k < count; k++) {
        struct fixture *fixture = &group->fixtures[k];
        fixture->problem = problems[k];
        fixture->solver = solver;
        good = solution_create(&fixture->solution, problems[k].set) ||
               set_out_of_memory(problems[k].set, failure);
    }
    return all_succeed(ranks_of(group), good, failure);
}

void group_release(struct group *group)
{
    for (; group->fixture_count > 0; group->fixture_count--)
        solution_release(&group->fixtures[group->fixture_count - 1].solution);
    g_clear_pointer(&group->fixtures, g_free);
}

/* Too many ranks are what the user asked of mpiexec, and are timed with a warning. But that binds a
 * rank to one core unasked, where threads would lose to ranks for no fault of their own. */
const char *reason_against_threads(const struct group *group, int threads)
{
    if (threads == 1 || group->ranks_per_core * threads <= 1)
        return NULL;
    return group->shares_cores ? "its ranks times its threads outnumber their cores"
                               : "its threads outnumber a rank's cores; give mpiexec --bind-to "
                                 "none, or --map-by slot:PE=THREADS";
}

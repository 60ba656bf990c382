#include "job.h"

#include "mpi/module.h"
#include "mpi/mpi_paths.h"
#include "suite/ranks/share.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define NO_MPI "CAROM_NO_MPI"
#define OR_ALONE "or set " NO_MPI "=1 for each process to run alone"

static const struct mpi_module *mpi; /* once it has started */

/* What the launcher says. The size is 0 if there is none, and may be only this machine's part. */
struct launch {
    uint64_t size, rank;
};

static struct launch find_launch(void)
{
    /* mpiexec comes first, for it may start its own daemons by srun. The tasks of an srun are ranks
     * only if it offers them PMI or PMIx. It offers those to an interactive shell too, so only
     * mpiexec makes a rank of a single process. */
    static const struct {
        const char *size, *rank;
        uint64_t least;
    } launchers[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", 1},
                     {"PMI_SIZE", "PMI_RANK", 2},
                     {"MPI_LOCALNRANKS", "PMI_RANK", 1}, /* MPICH's Hydra */
                     {"MPI_LOCALNRANKS", "PMI_ID", 1},
                     {"SLURM_STEP_NUM_TASKS", "PMIX_RANK", 2}};
    const char *alone = getenv(NO_MPI);
    for (size_t k = 0; !(alone && *alone && strcmp(alone, "0") != 0) && k < COUNT_OF(launchers);
         k++) {
        const char *size = getenv(launchers[k].size), *rank = getenv(launchers[k].rank);
        struct launch launch;
        if (size && rank && parse_whole(size, &launch.size) && parse_whole(rank, &launch.rank) &&
            launch.size >= launchers[k].least)
            return launch;
    }
    return (struct launch){0, 0};
}

bool build_has_mpi(void)
{
    return HAS_MPI_MODULE;
}

void warn_if_ranks_run_alone(void)
{
    const struct launch launch = find_launch();
    if (!build_has_mpi() && launch.size > 1 && launch.rank == 0)
        print_warning("this build has no MPI, so each process runs the whole command alone; "
                      "install MPI and build again, or set " NO_MPI "=1 if you mean that");
}

static const struct mpi_module *load_module(struct failure *failure)
{
    char path[PATH_MAX];
    if (!find_near_command("the module for MPI", MPI_MODULE_FROM_BINDIR, MPI_MODULE_IN_BUILD, path,
                           failure))
        return NULL;
    /* MPI's own plug-ins look for its symbols. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const struct mpi_module *module = library ? dlsym(library, MPI_MODULE_SYMBOL) : NULL;
    if (!module)
        failure_write(failure, "cannot load MPI: %s", dlerror());
    else if (strcmp(module->version, carom_version()) != 0)
        failure_write(failure, "%s is of Carom %s, and the command is of %s; install them together",
                      path, module->version, carom_version());
    else
        return module;
    return NULL;
}

/* Without MPI the ranks cannot wait for each other, and a launcher kills the rest once one fails.
 * So rank 0 gets a head start. Another speaks only of a fault that may be its machine's alone. */
static bool fail_apart(struct launch launch, bool is_common)
{
    if (launch.rank > 0 && is_common)
        silence_terminal();
    if (launch.rank > 0)
        sleep(2);
    return false;
}

static bool have_one_command_line(struct ranks *ranks, const char *const *argv,
                                  struct failure *failure)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)carom_version(), -1);
    for (const char *const *word = argv + 1; *word; word++)
        g_checksum_update(digest, (const guchar *)*word, (gssize)strlen(*word) + 1);
    char first[65];
    g_strlcpy(first, g_checksum_get_string(digest), sizeof first);
    ranks_broadcast(ranks, 0, first, sizeof first);
    return all_succeed(ranks,
                       strcmp(first, g_checksum_get_string(digest)) == 0 ||
                           FAIL(failure,
                                "rank %d has another command line or release than rank 0; give "
                                "all the same one, " OR_ALONE,
                                own_rank(ranks)),
                       failure);
}

bool job_start(const char *const *argv, struct ranks **ranks, struct failure *failure)
{
    static struct ranks all;
    const struct launch launch = find_launch();
    *ranks = NULL;
    if (launch.size == 0 || !build_has_mpi())
        return true;
    setenv(NO_MPI, "1", true); /* now, for MPI starts threads */
    if (!(mpi = load_module(failure)))
        return fail_apart(launch, false);
    struct transport *world = mpi->start();
    if (!world || !ranks_open(&all, world)) {
        failure_write(failure, "out of memory");
        return fail_apart(launch, true);
    }
    if ((uint64_t)ranks_count(&all) < launch.size) {
        failure_write(failure,
                      "it was started as one of several ranks, but MPI sees only %d, so it was "
                      "built for another MPI; use the mpiexec of that one, " OR_ALONE,
                      ranks_count(&all));
        ranks_close(&all);
        return fail_apart(launch, true);
    }
    *ranks = &all;
    if (own_rank(&all) > 0) {
        silence_terminal();
        output_linger_at_signals(); /* only rank 0 writes */
    }
    return have_one_command_line(&all, argv, failure);
}

enum exit_status job_end(struct ranks *ranks, enum exit_status status)
{
    sleep_until_all(ranks);
    const enum exit_status highest = (enum exit_status)most_of_ranks(ranks, status);
    if (ranks)
        ranks_close(ranks);
    if (mpi)
        mpi->finish(0);
    return highest;
}

bool use_ordering_of_ranks(struct arguments *arguments, struct failure *failure)
{
    const struct ordering *given = arguments->given.ordering;
    if (!arguments->ranks)
        return true;
    arguments->given.ordering = &ordering_hashed;
    return !given || given == &ordering_hashed ||
           FAIL(failure, "--ordering is %s; under MPI it must be hashed", given->name);
}

bool ordering_suits_ranks(const struct arguments *arguments, const struct set *set,
                          struct failure *failure)
{
    const struct ordering *own = settings_for(open_settings(), set).ordering;
    return !arguments->ranks || !own || own == &ordering_hashed ||
           any_given(arguments, "ordering") ||
           FAIL(failure,
                "%s: its settings have the ordering %s, and under MPI it must be hashed; give "
                "--ordering hashed, which has other bits",
                set->label, own->name);
}

/* carom run */
#include "bench/harness/coverage.h"
#include "bench/report/report.h"
#include "options.h"
#include "print.h"
#include "suite/util/paths.h"
#include "suite/util/text.h"
#include "terminal.h"
#include "timing.h"

static const char *csv, *page;
static bool no_report;

static const struct option options[] = {
    {"report", 0, 0, "FILE", "the page; default: the results' name, ending in .html", take_text,
     OWN(page), 0, 0},
    {"no-report", 0, 0, NULL, "only rank: write no page, and measure nothing for one", take_switch,
     OWN(no_report), 0, 0},
    CSV_OPTION(csv),
    END_OF_OPTIONS,
};

/* The kernels that one might ship, on one thread and on all. `bench` has the rest. */
static struct selection candidates(struct selection selection, const struct topology *topology)
{
    const bool kernels_named = selection.kernel_count > 0;
    for (const struct kernel *const *kernel = kernel_table; *kernel && !kernels_named; kernel++)
        if (!(*kernel)->experiment && !(*kernel)->inexact && !kernel_obstacle(*kernel) &&
            selection.kernel_count < MOST_CHOICES)
            selection.kernels[selection.kernel_count++] = *kernel;
    if (selection.thread_count == 0) {
        selection_add_threads(&selection, 1);
        selection_add_threads(&selection, team_default_threads(topology));
    }
    selection_complete(&selection);
    return selection;
}

/* The candidates, with every count of threads and every placement unless the user chose some. */
static struct selection widened(struct selection ranked, const struct selection *given)
{
    ranked.thread_count = given->thread_count;
    if (given->placement_count == 0)
        for (ranked.placement_count = 0; placement_name(ranked.placement_count);
             ranked.placement_count++)
            ranked.placements[ranked.placement_count] = (carom_placement)ranked.placement_count;
    return ranked;
}

/* The results are safe by now, so a page that cannot be made does not fail the run. */
static void write_page(const struct arguments *arguments, const char *path)
{
    struct failure failure;
    const struct report_request request = {&arguments->output, 1, path, NULL};
    progress_title("report");
    fflush(stdout);
    json_t *written = report_write(&request, &failure);
    progress_end();
    if (!written) {
        failure_write(&failure, "skipped the page: %s", failure.text);
        print_warning(failure.text);
    } else if (!arguments->json) {
        printf("Report: %s\n", path);
    }
    json_decref(written);
}

static const char *const usual[] = {"pairs:100k", "pile:10k", "pile:100k", "pile:100k,shuffle=1",
                                    "bricks:100k"};

struct sieves {
    struct sieve ranking, sweeps, study;
};

/* The user's own sets are all studied. The usual ones are rationed, to keep within a minute. */
static void cover_the_report(struct programme *programme, const struct sieves *sieves)
{
    static const char *const more_sizes[] = {"pile:1k", "pile:1M"};
    const size_t studied = 3;
    const int fewest_for_an_interval = 6;
    struct leg *legs = programme->legs;
    programme->options = (struct rounds_options){.stages = ~0u, .peers = true, .limits = true};
    legs[0].sieve = &sieves->study;
    legs[0].pictures = true;
    legs[0].most_followed_contacts = legs[0].inputs == usual ? 10000 : 200000;
    if (legs[0].inputs != usual)
        return;
    legs[0].input_count = studied;
    legs[1] = (struct leg){usual + studied, COUNT_OF(usual) - studied, &sieves->ranking,
                           print_ranking, .pictures = true};
    legs[2] = (struct leg){more_sizes, COUNT_OF(more_sizes), &sieves->sweeps, print_briefly,
                           .repetitions = fewest_for_an_interval};
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    USE_INPUTS_IF_NONE(arguments, usual);
    if (!arguments->output)
        arguments->output = "carom-results.json";
    const bool reporting = !no_report && can_be_read_back(arguments->output);
    if (page && !reporting) {
        failure_write(failure, no_report ? "--report and --no-report contradict each other"
                                         : "--report needs -o to name an ordinary file");
        return EXIT_BAD_INPUT;
    }

    const struct selection ranked =
        candidates(arguments->selection, solver_topology(arguments->solver));
    const struct sieves sieves = {sieve_for_ranking(&ranked), sieve_for_sweeps(&ranked),
                                  sieve_for_study(&ranked)};
    struct programme programme = {
        .options = {.stages = RANKED_STAGES},
        .legs = {{arguments->inputs, arguments->input_count, .print = print_ranking}},
        .csv = csv};
    char beside[PATH_MAX];
    if (reporting) {
        cover_the_report(&programme, &sieves);
        programme.page = page ? page : page_beside(arguments->output, beside);
    }
    arguments->selection = reporting ? widened(ranked, &arguments->selection) : ranked;

    const enum exit_status status = time_inputs(arguments, &programme, failure);
    if (reporting && status != EXIT_BAD_INPUT)
        write_page(arguments, programme.page);
    return status;
}

const struct command command_run = {
    "run",
    "[INPUT...] [-o FILE]",
    "Verifies and times the variants, and says which is fastest.\nThe results go to "
    "carom-results.json unless -o names a file, and a page of plots goes beside them.",
    "carom run my-packing pile:1M",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_VARIANTS | TAKES_TIMING,
    0,
    SIZE_MAX,
    run,
    options};

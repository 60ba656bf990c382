/* carom run */
#include "bench/output/summarise.h"
#include "bench/report/report.h"
#include "plugins.h"
#include "print.h"
#include "suite/util/paths.h"
#include "timing.h"

enum { SECONDS_FOR_THE_DEFAULT_SETS = 36 };

static const char *csv, *page;
static bool no_report;
static double budget = NAN;

static const struct option options[] = {
    {"report", 0, 0, "FILE",
     "Write the page here. The default is the results' name, ending in .html.", take_text,
     OWN(page), 0, 0},
    {"no-report", 0, 0, NULL, "Only rank the variants: write no page, and measure nothing for one.",
     take_switch, OWN(no_report), 0, 0},
    {"budget", 0, 0, "SECONDS",
     "The time for all the measuring. The default is 36, or 60 for each INPUT. Each set gets 3 to "
     "9 rounds, and the default sets that only add sizes to a plot are left out if the time is "
     "spent.",
     take_real, OWN(budget), 0, 1e6},
    CSV_OPTION(csv),
    REUSE_OPTION,
    STEPS_OPTION,
    PLUGIN_OPTIONS("5"),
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

struct step {
    const char *input;
    enum coverage coverage;
    double weight; /* about what a round costs, by which the steps share the time */
};

/* Those that only add sizes to a plot come last. */
static const struct step default_steps[] = {{"pairs:100k", COVER_REPORT, 1},
                                            {"pile:10k", COVER_REPORT, 4},
                                            {"pile:100k", COVER_REPORT, 12},
                                            {"pile:100k,shuffle=1", COVER_BRIEF_RANKING, 5},
                                            {"bricks:100k", COVER_BRIEF_RANKING, 5},
                                            {"pile:1k", COVER_SWEEPS, 1},
                                            {"pile:1M", COVER_SWEEPS, 8}};

static struct step step_at(const struct timing *timing, size_t index)
{
    const struct arguments *arguments = timing->arguments;
    struct step step = arguments->input_count
                           ? (struct step){arguments->inputs[index], COVER_REPORT, 1}
                           : default_steps[index];
    if (!timing->page && step.coverage == COVER_REPORT)
        step.coverage = COVER_RANKING;
    return step;
}

static size_t count_steps(const struct timing *timing)
{
    size_t count = COUNT_OF(default_steps);
    while (!timing->page && default_steps[count - 1].coverage == COVER_SWEEPS)
        count--;
    return timing->arguments->input_count ? timing->arguments->input_count : count;
}

/* Each step gets its share of the time that is left, so a slow machine has fewer rounds. */
static bool time_steps(struct timing *timing, struct failure *failure)
{
    const size_t count = count_steps(timing), given = timing->arguments->input_count;
    const double seconds = !isnan(budget) ? budget
                           : given        ? (double)given * SECONDS_FOR_AN_INPUT
                                          : SECONDS_FOR_THE_DEFAULT_SETS;
    const uint64_t began = clock_ns();
    double weight_left = 0;
    for (size_t k = 0; k < count; k++)
        weight_left += step_at(timing, k).weight;
    for (size_t k = 0; k < count; k++) {
        const struct step step = step_at(timing, k);
        const double left = fmax(0, seconds - (double)(clock_ns() - began) * 1e-9);
        timing->options.coverage = step.coverage;
        if (step.coverage == COVER_SWEEPS)
            timing->pictures_left = timing->convergence_contacts_left = 0;
        if (step.coverage == COVER_SWEEPS && left == 0 && !timing->options.repetitions) {
            print_warning("the --budget of %g s ran out, so the report lacks %s", seconds,
                          step.input);
            continue;
        }
        progress_step(step.input, k, count + (timing->page != NULL));
        if (!time_input(timing, step.input, left * step.weight / weight_left, failure))
            return false;
        weight_left -= step.weight;
    }
    return true;
}

/* The results are safe by now, so a page that cannot be made does not fail the run. */
static bool write_page(const struct timing *timing, json_t *summary)
{
    struct failure failure;
    json_auto_t *summaries = json_pack("[O]", summary);
    const struct report_request request = {&timing->arguments->output, 1, timing->page, NULL, NULL};
    progress_step("the report", count_steps(timing), count_steps(timing) + 1);
    json_auto_t *written = report_write(&request, summaries, &failure);
    progress_end();
    if (!written)
        print_warning("skipped the page: %s", failure.text);
    return written != NULL;
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    use_sets_at_rest_if_none(arguments);
    plugins_load(5);
    if (!arguments->output)
        arguments->output = "carom-results.json";
    const bool reporting = !no_report && can_be_read_back(arguments->output);
    if (page && !reporting) {
        failure_write(failure, no_report ? "--report and --no-report contradict each other"
                                         : "--report needs -o to name an ordinary file");
        return EXIT_BAD_INPUT;
    }
    char beside[PATH_MAX];
    const struct selection ranked =
        candidates(arguments->selection, solver_topology(arguments->solver));
    struct timing timing = {.arguments = arguments,
                            .csv = csv,
                            .options = {.selection = widened(ranked, &arguments->selection),
                                        .ranked = &ranked,
                                        .limits = true}};
    if (reporting) {
        timing.page = page ? page : page_beside(arguments->output, beside);
        timing.pictures_left = MOST_PICTURES;
        timing.convergence_contacts_left = arguments->input_count ? 200000 : 10000;
    }
    const bool good = timing_open(&timing, failure) && time_steps(&timing, failure) &&
                      timing_save(&timing, failure);
    json_auto_t *summary = summarise_results(timing.results);
    const bool has_page = good && reporting && write_page(&timing, summary);
    if (good && !arguments->json)
        print_run_summary(summary, arguments->output, has_page ? timing.page : NULL);
    const enum exit_status status = timing_close(&timing, good);
    if (status != EXIT_GOOD || timing.has_variant)
        return status;
    print_error("every variant was skipped, so none is recommended");
    return EXIT_CHECK_FAILED;
}

const struct command command_run = {
    "run",
    "[INPUT...] [-o FILE]",
    "Verifies and times the variants, and says which to use.\n"
    "The results go to carom-results.json unless -o names a file, and a page of plots goes beside "
    "them. The page has every variant's times, and `carom bench` prints them. To save time, "
    "kernels with under half the lanes of the widest are not timed to a tolerance, nor in every "
    "stage of the default sets. The exit status is 1 if a variant is wrong, all are skipped, or "
    "one of several inputs is refused.",
    "carom run my-packing pile:1M",
    TAKES_CASE | TAKES_OUTPUT | TAKES_TIMING,
    run,
    options};

/* carom verify */
#include "cli.h"

#include "print.h"
#include "suite/util/json.h"
#include "suite/util/text.h"
#include "suite/verify/verification.h"
#include "terminal.h"

#include <string.h>

static void skip_kernels(struct verification *verification)
{
    char reason[128];
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (reason_to_skip(*kernel, reason, sizeof reason))
            verification_skip(verification, (*kernel)->name, reason);
    for (const struct foreign_kernel *kernel = foreign_kernels; kernel->name; kernel++) {
        snprintf(reason, sizeof reason, "is built only for %s", kernel->architecture);
        verification_skip(verification, kernel->name, reason);
    }
}

static const char *shown(const json_t *result, const char *check)
{
    const char *mark = text_at(result, check);
    return strcmp(mark, "pass") == 0 ? "ok" : strcmp(mark, "fail") == 0 ? "FAIL" : "-";
}

static void print_table(const struct set *set, const char *input, const json_t *results,
                        size_t first)
{
    const char *remark = "";
    progress_end();
    printf("%s: %zu bodies, %zu contacts\n  %-32s %-5s %-8s %-5s %-22s %s\n", input, set->bodies,
           set->contacts, "variant", "bits", "balance", "cone", "reference (error)", "checksum");
    for (size_t k = first; k < json_array_size(results); k++) {
        const json_t *result = json_array_get(results, k);
        printf("  %-32s %-5s %-8s %-5s %-4s %-17.1e %s", text_at(result, "variant"),
               shown(result, "bits"), shown(result, "balance"), shown(result, "cone"),
               shown(result, "reference"), number_at(result, "reference_error"),
               text_at(result, "checksum"));
        if (*text_at(result, "shortfall"))
            printf("  (%s)", text_at(result, "shortfall"));
        putchar('\n');
        if (*text_at(result, "fault"))
            printf("    %s\n    to repeat: %s\n", text_at(result, "fault"),
                   text_at(result, "repeat"));
        remark = *remark ? remark : text_at(result, "remark");
    }
    if (*remark)
        printf("  Reference: %s.\n", remark);
    putchar('\n');
}

static void print_summary(const struct verification *verification)
{
    for (size_t k = 0; k < json_array_size(verification->skipped); k++) {
        const json_t *skip = json_array_get(verification->skipped, k);
        printf("Skipped: %s %s\n", text_at(skip, "what"), text_at(skip, "reason"));
    }
    if (verification->compared == 0)
        puts("FAILED: nothing was compared");
    else if (verification->failed > 0)
        printf("FAILED: %zu of %zu comparisons\n", verification->failed, verification->compared);
    else
        printf("All %zu comparisons pass\n", verification->compared);
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    /* Odd sizes, so that every kernel has a ragged last block. */
    static const char *const usual[] = {"pairs:20001",          "hex:20001",    "pile:20001",
                                        "pile:20001,shuffle=1", "bricks:20001", "chain:20001",
                                        "islands:20001",        "drum:20001",   "heavy:20001"};
    USE_INPUTS_IF_NONE(arguments, usual);
    struct selection *selection = &arguments->selection;
    char flags[4096] = "";
    for (size_t k = 0; k < arguments->input_words->len; k++)
        append_shell_word(flags, sizeof flags, arguments->input_words->pdata[k]);
    struct verification verification = {.solver = arguments->solver,
                                        .selection = selection,
                                        .input_flags = flags,
                                        .results = json_array(),
                                        .skipped = json_array()};
    if (selection->kernel_count == 0)
        skip_kernels(&verification);
    if (selection->thread_count == 0) {
        for (int threads = 1; threads <= 3; threads++)
            selection_add_threads(selection, threads);
        selection_add_threads(selection, team_default_threads(solver_topology(arguments->solver)));
    }
    selection_complete(selection);

    bool good = true;
    for (size_t k = 0; good && k < arguments->input_count; k++) {
        const char *input = arguments->inputs[k];
        const size_t first = json_array_size(verification.results);
        struct set set;
        progress_title(input);
        good = load_set(&set, input, &arguments->input, failure) &&
               fixed_settings_for(arguments->solver, arguments->given, &set, &verification.settings,
                                  failure) &&
               verify_selection(&verification, &set, input, failure);
        if (good && !arguments->json && set.contacts > 0)
            print_table(&set, input, verification.results, first);
        set_release(&set);
    }
    if (good && arguments->json)
        print_json(json_pack(
            "{s:b, s:o, s:o, s:O, s:O}", "passed", verification_passed(&verification), "compared",
            json_count(verification.compared), "failed", json_count(verification.failed), "results",
            verification.results, "skipped", verification.skipped));
    else if (good)
        print_summary(&verification);
    json_decref(verification.results);
    json_decref(verification.skipped);
    return !good                                ? EXIT_BAD_INPUT
           : verification_passed(&verification) ? EXIT_GOOD
                                                : EXIT_CHECK_FAILED;
}

const struct command command_verify = {
    "verify",
    "[INPUT...]",
    "Checks every variant against the scalar kernel and the reference.",
    "carom verify pile:100k --threads 1,2,7",
    TAKES_INPUT | TAKES_VARIANTS | TAKES_STEP,
    0,
    SIZE_MAX,
    run,
    NULL};

/* carom compare */

#include "bench/compare/gate.h"
#include "bench/compare/render.h"
#include "cli.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

static struct gate_options gate = {.threshold = 0.02, .drift = NAN, .budget = 55};
static const char *markdown;

static TAKER(take_input)
{
    (void)option, (void)arguments, (void)failure;
    gate.inputs = gate.inputs ? gate.inputs : g_ptr_array_new();
    g_ptr_array_add(gate.inputs, (char *)text);
    return true;
}

/* Both executables get these words, along with the options of a set. */
static TAKER(pass_on)
{
    (void)failure;
    if (option->target.own)
        g_ptr_array_add(arguments->input_words, g_strdup(option->target.own));
    g_ptr_array_add(arguments->input_words, g_strdup(text));
    return true;
}

/* 0.05 could be a fraction or a twentieth of a per cent, and a wrong guess would go unseen. */
static TAKER(take_percentage)
{
    (void)arguments;
    char number[64] = "";
    const int digits = (int)strcspn(text, "%");
    double value;
    append(number, sizeof number, "%.*s", digits, text);
    if (!parse_real(number, &value) || value < option->least || value > option->most ||
        strlen(text + digits) > 1)
        return FAIL(failure,
                    "--%s is \"%.40s\"; it must be a percentage from %g to %g, such as 2%%",
                    option->name, text, option->least, option->most);
    if (value > 0 && value < 1 && !text[digits])
        return FAIL(failure, "--%s is \"%s\", which could mean two things; write %g%% or %g%%",
                    option->name, text, 100 * value, value);
    *(double *)option->target.own = value / 100;
    return true;
}

static TAKER(take_allowance)
{
    (void)arguments;
    static const enum allowance allowances[] = {ALLOW_MISSING, ALLOW_FAILED, ALLOW_CHANGED};
    const int choice = find_choice(option, text, "missing|failed|changed", failure);
    gate.allowed |= choice >= 0 ? allowances[choice] : 0;
    return choice >= 0;
}

static bool is_standard_output(const char *path)
{
    return g_strcmp0(path, "-") == 0;
}

static bool check_usage(struct arguments *arguments, struct failure *failure)
{
    const char *const *inputs = (const char **)gate.inputs->pdata;
    for (size_t k = 0; k < gate.inputs->len; k++)
        if (!check_set_name(inputs[k], &arguments->input, failure))
            return false;
    if (arguments->json && is_standard_output(markdown))
        return FAIL(failure, "--json and --markdown - both want standard output; give one a file");
    gate.outputs[0] = arguments->output;
    gate.outputs[1] = is_standard_output(markdown) ? NULL : markdown;
    return outputs_are_possible(gate.outputs, 2, arguments->inputs, SIDES, failure) &&
           outputs_are_possible(gate.outputs, 2, inputs, gate.inputs->len, failure);
}

static bool deliver(const struct comparison *comparison, const struct arguments *arguments,
                    struct failure *failure)
{
    json_auto_t *description = comparison_json(comparison);
    struct output page;
    outputs_begin();
    bool good = !arguments->output || json_save(description, arguments->output, failure);
    if (good && markdown && !is_standard_output(markdown)) {
        good = output_open(&page, markdown, failure);
        if (good)
            comparison_print_markdown(comparison, page.stream);
        good = good && output_commit(&page, 1, failure);
    }
    good = outputs_end(good, failure);
    progress_end();
    if (good && arguments->json)
        print_json(json_incref(description));
    else if (good)
        (is_standard_output(markdown) ? comparison_print_markdown : comparison_print)(comparison,
                                                                                      stdout);
    return good;
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    gate.inputs = gate.inputs ? gate.inputs : g_ptr_array_new();
    gate.arguments = arguments->input_words;
    if (!check_usage(arguments, failure))
        return EXIT_BAD_INPUT;
    gate.sides[OLD] = arguments->inputs[0];
    gate.sides[NEW] = arguments->inputs[1];
    gate.filter = arguments->filter;
    progress_title("compare");
    struct comparison comparison;
    comparison_open(&comparison, &gate);
    const bool good = gate_run(&comparison, failure) && deliver(&comparison, arguments, failure);
    const enum gate_result result = comparison_result(&comparison);
    comparison_close(&comparison);
    return good && result == RESULT_NOISY ? EXIT_TOO_NOISY
                                          : status_of(good, result != RESULT_FAILED);
}

/* clang-format off */
static const struct option options[] = {
    {"input", 0, 0, "INPUT", "A set for two caroms to run, in place of the usual; may be repeated.",
     take_input, NO_TARGET, 0, 0},
    {"filter", 0, 0, "REGEX", "Choose among all the cases; `carom bench --list` names Carom's.",
     take_filter, NO_TARGET, 0, 0},
    {"threshold", 0, 0, "PERCENT", "A change this small is no change; default 2%.",
     take_percentage, OWN(gate.threshold), 0, 1000},
    {"budget", 0, 0, "SECONDS", "The most to spend; default 55. If it runs out, a note names more.",
     take_real, OWN(gate.budget), 0.01, 1e6},
    {"fail-fast", 0, 0, NULL, "Stop at the first case that fails, and leave the others undecided.",
     take_switch, OWN(gate.fails_fast), 0, 0},
    {"allow", 0, 0, "LIST", "Pass the cases that are missing, failed or changed (in their bits).",
     take_allowance, NO_TARGET, 0, 0},
    {"instructions", 0, 0, NULL, "Count instructions with valgrind's callgrind, instead of timing.",
     take_switch, OWN(gate.instructions), 0, 0},
    {"drift", 0, 0, "PERCENT", "How far two stored runs of one build may differ. Above the "
     "threshold, no unchanged case is the same. By default the files show it.",
     take_percentage, OWN(gate.drift), 0, 1000},
    {"markdown", 0, 0, "FILE", "Write a table for a pull request; - is standard output.",
     take_text, OWN(markdown), 0, 0},
    {"threads", 0, 0, "COUNTS", "For two caroms; default 1. More, as in 1,2, need a quiet runner.",
     pass_on, OWN("--threads"), 0, 0},
    {"sweeps", 0, 0, "N", "For two caroms; default 8.", pass_on, OWN("--sweeps"), 0, 0},
    {"tolerance", 0, 0, "SPEED", "For two caroms. Adds the time to reach it, as a captured one "
     "does. A case that only OLD reaches is missing.", pass_on, OWN("--tolerance"), 0, 0},
    {"relative-tolerance", 0, 0, "SHARE", "Likewise.", pass_on, OWN("--relative-tolerance"), 0, 0},
    {"method", 0, 0, "NAMES", "For two caroms.", pass_on, OWN("--method"), 0, 0},
    {"precision", 0, 0, "NAMES", "For two caroms.", pass_on, OWN("--precision"), 0, 0},
    {"argument", 0, 0, "WORD", "For both executables; may be repeated.", pass_on, NO_TARGET, 0, 0},
    END_OF_OPTIONS,
};
/* clang-format on */

const struct command command_compare = {
    "compare",
    "OLD NEW",
    "Says whether NEW is slower than OLD.\n"
    "They are two carom executables, two Google Benchmark programs, or stored results: a file, "
    "files with commas between, or a folder. It exits with 1 if a case is slower, missing, failed "
    "or changed, and otherwise with 3 if one is too noisy to judge.\n\n"
    "With no --input, two caroms run pairs:2k, pile:2k, bricks:2k and spheres:1k, and one solve of "
    "pile:50k,shuffle=1. With no --filter, the cases are the sweeps of every kernel but the "
    "experiments, and the default kernel's plan and solve on each schedule.",
    "carom compare before/carom build/carom --input my-capture --markdown gate.md",
    TAKES_INPUT | TAKES_OUTPUT,
    run,
    options};

/* Finds the command, parses its arguments with popt, and runs it. */
#include "help.h"
#include "job.h"
#include "suite/ranks/share.h"
#include "suite/util/output.h"

#include <popt.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* An option's code is its place, counted from 1, and --help comes last. */
static GArray *list_options(const GPtrArray *options)
{
    GArray *table = g_array_new(true, false, sizeof(struct poptOption));
    for (size_t k = 0; k < options->len; k++) {
        const struct option *option = options->pdata[k];
        const struct poptOption entry = {.longName = option->name,
                                         .shortName = option->letter,
                                         .argInfo = option->value ? POPT_ARG_STRING : POPT_ARG_NONE,
                                         .val = (int)k + 1};
        g_array_append_val(table, entry);
    }
    const struct poptOption help = {
        .longName = "help", .shortName = 'h', .val = (int)options->len + 1};
    return g_array_append_val(table, help);
}

static bool operands_are_sets(const struct command *command)
{
    return strstr(command->operands, "INPUT") != NULL;
}

static bool take(const struct option *option, char *text, struct arguments *arguments,
                 struct failure *failure)
{
    g_autofree char *word = g_strconcat("--", option->name, text ? "=" : "", text, NULL);
    g_ptr_array_add(arguments->names_given, (char *)option->name);
    if (option->groups & TAKES_INPUT)
        g_ptr_array_add(arguments->input_words, g_strdup(word));
    if (option->groups & TAKES_CASE || strcmp(option->name, "steps") == 0)
        g_ptr_array_add(arguments->case_words, g_strdup(word));
    if (!option->value || strcmp(option->value, "LIST") != 0)
        return option->take(option, text, arguments, failure);
    for (const char *item; (item = strsep(&text, ","));)
        if (!option->take(option, item, arguments, failure))
            return false;
    return true;
}

/* Rank 0 answers for all, since the others may not see a file that it will deal out. */
static bool check_input(const char *input, const struct arguments *arguments,
                        struct failure *failure)
{
    const struct ranks *ranks = arguments->ranks;
    if (!ranks)
        return check_set_name(input, &arguments->input, failure);
    return own_rank(ranks) > 0 ||
           check_share_name(input, &arguments->input, ranks_count(ranks), failure);
}

static bool take_inputs(const struct command *command, poptContext context,
                        struct arguments *arguments, struct failure *failure)
{
    g_auto(GStrv) operands = g_strsplit(command->operands, " ", 0);
    size_t least = 0, most = 0;
    for (char **word = operands; *word && !strstr(*word, "-o"); word++) {
        least += **word != '[';
        most = strstr(*word, "...") ? SIZE_MAX : most + 1;
    }
    if (poptPeekArg(context))
        use_inputs_if_none(arguments, poptGetArgs(context));
    if (arguments->input_count < least)
        return FAIL(failure, "%s needs %s; for example: %s", command->name,
                    operands_are_sets(command) ? "an input" : command->operands, command->example);
    if (arguments->inputs && arguments->input_count > most)
        return FAIL(failure, "%s does not expect \"%s\"; see carom %s --help", command->name,
                    arguments->inputs[most], command->name);
    for (size_t k = 0; arguments->inputs && k < arguments->input_count; k++)
        if (operands_are_sets(command) && !check_input(arguments->inputs[k], arguments, failure))
            return false;
    progress_title(arguments->inputs ? arguments->inputs[0] : command->name);
    return true;
}

/* The library falls back in silence. */
static void warn_of_environment(const carom_solver *solver)
{
    if (solver_kernel_variable_trouble(solver))
        print_warning("CAROM_KERNEL is ignored: %s", solver_kernel_variable_trouble(solver));
    if (solver_profile_trouble(solver))
        print_warning("the profile is ignored: %s", solver_profile_trouble(solver));
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(poptContext, poptFreeContext, NULL)

static enum exit_status parse_and_run(const struct command *command, int argc, const char **argv,
                                      struct arguments *arguments, struct failure *failure)
{
    g_autoptr(GPtrArray) options = command_options(command);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    g_autoptr(GArray) table = list_options(options);
    g_auto(poptContext) context =
        poptGetContext("carom", argc, argv, (struct poptOption *)table->data, POPT_CONTEXT_NO_EXEC);
    int code;
    while ((code = poptGetNextOpt(context)) > 0) {
        if (code > (int)options->len) {
            print_help(command);
            return EXIT_GOOD;
        }
        const struct option *option = options->pdata[code - 1];
        char *text = option->value ? poptGetOptArg(context) : NULL;
        g_ptr_array_add(texts, text);
        if (!take(option, text, arguments, failure))
            return EXIT_BAD_INPUT;
    }
    if (code < -1) {
        failure_write(failure, "%s: %s; see carom %s --help", poptBadOption(context, 0),
                      poptStrerror(code), command->name);
        return EXIT_BAD_INPUT;
    }
    if (command->groups & TAKES_ONE_VARIANT)
        warn_of_environment(arguments->solver);
    if (command->groups & RUNS_ON_RANKS)
        warn_if_ranks_run_alone();
    return take_inputs(command, context, arguments, failure) &&
                   use_ordering_of_ranks(arguments, failure) && ranks_agree(arguments->ranks, true)
               ? command->run(arguments, failure)
               : EXIT_BAD_INPUT;
}

static void warn_of_input(const char *text)
{
    print_warning("%s", text);
}

static enum exit_status print_failure(const char **argv, const struct failure *failure)
{
    print_error("%s", failure->text);
    if (g_strv_contains(argv, "--json")) /* the parse may have stopped before it */
        print_json(json_pack("{s:o}", "error", json_text(failure->text)));
    return EXIT_BAD_INPUT;
}

/* argv[0] is the command's name. */
static enum exit_status command_main(const struct command *command, struct ranks *ranks, int argc,
                                     const char **argv)
{
    struct arguments arguments = {.input = default_load_options(),
                                  .input_words = g_ptr_array_new_with_free_func(g_free),
                                  .case_words = g_ptr_array_new_with_free_func(g_free),
                                  .names_given = g_ptr_array_new(),
                                  .given = open_settings(),
                                  .min_time = 0.005,
                                  .time_limit = INFINITY,
                                  .ranks = ranks};
    arguments.input.read.warn = warn_of_input;
    arguments.input.use = command == &command_generate       ? TO_BE_WRITTEN
                          : command->groups & TAKES_VARIANTS ? TO_BE_COMPARED
                                                             : TO_BE_SOLVED;
    struct failure failure = {"out of memory"};
    enum exit_status status = EXIT_BAD_INPUT;
    if (carom_create(&arguments.solver) == CAROM_OK)
        status = parse_and_run(command, argc, argv, &arguments, &failure);
    if (!all_succeed(ranks, status != EXIT_BAD_INPUT, &failure))
        status = print_failure(argv, &failure);
    carom_destroy(arguments.solver);
    g_clear_pointer(&arguments.filter, regfree);
    g_ptr_array_unref(arguments.input_words);
    g_ptr_array_unref(arguments.case_words);
    g_ptr_array_unref(arguments.names_given);
    return status;
}

static const struct command *const commands[] = {&command_run,
                                                 &command_info,
                                                 &command_generate,
                                                 &command_solve,
                                                 &command_collide,
                                                 &command_simulate,
                                                 &command_verify,
                                                 &command_bench,
                                                 &command_compare,
                                                 &command_tune,
                                                 &command_report,
                                                 &command_serve,
                                                 NULL};

static enum exit_status dispatch(struct ranks *ranks, int argc, const char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    const struct command *const *command = commands;
    while (*command && strcmp(name, (*command)->name) != 0)
        command++;
    if (*command && (*command)->groups & RUNS_ON_RANKS)
        return command_main(*command, ranks, argc - 1, argv + 1);
    if (own_rank(ranks) > 0)
        return EXIT_GOOD;
    if (*command)
        return command_main(*command, NULL, argc - 1, argv + 1);
    if (argc < 2 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
        strcmp(name, "help") == 0) {
        print_usage(commands, argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_BAD_INPUT : EXIT_GOOD;
    }
    if (strcmp(name, "--version") == 0) {
        printf("carom %s\n", carom_version());
        return EXIT_GOOD;
    }
    if (strcmp(name, "--man") == 0) {
        print_man_page(commands);
        return EXIT_GOOD;
    }
    struct failure unknown;
    failure_write(&unknown, "no command \"%.40s\"; there are", name);
    for (size_t k = 0; commands[k]; k++)
        append(unknown.text, sizeof unknown.text, "%s %s", k > 0 ? "," : "", commands[k]->name);
    print_error("%s", unknown.text);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    output_guard_signals();
    guard_standard_output();
    progress_connect(print_progress);
    /* If our parent ignored it, our children's exit statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    /* With either, popt takes the options after an input for more inputs. So would a carom that
     * `compare` starts. */
    unsetenv("POSIXLY_CORRECT");
    unsetenv("POSIX_ME_HARDER");
    const char **words = (const char **)argv;
    struct ranks *ranks;
    struct failure failure;
    enum exit_status status = job_start(words, &ranks, &failure) ? dispatch(ranks, argc, words)
                                                                 : print_failure(words, &failure);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "carom: cannot write to standard output: %s\n", strerror(errno));
        status = EXIT_BAD_INPUT;
    }
    return (int)job_end(ranks, status);
}

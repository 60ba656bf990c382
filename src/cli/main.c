/* Finds the command, parses its arguments with popt, and runs it. */
#include "help.h"
#include "suite/util/output.h"

#include <popt.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { HELP = MOST_OPTIONS + 1 };

static void list_options(const struct command *command, struct poptOption table[MOST_OPTIONS + 2])
{
    const struct option *options[MOST_OPTIONS];
    for (size_t k = 0, count = command_options(command, options); k < count; k++)
        *table++ =
            (struct poptOption){.longName = options[k]->name,
                                .shortName = options[k]->letter,
                                .argInfo = options[k]->value ? POPT_ARG_STRING : POPT_ARG_NONE,
                                .val = (int)k + 1};
    *table++ = (struct poptOption){.longName = "help", .shortName = 'h', .val = HELP};
    *table = (struct poptOption){.longName = NULL};
}

static bool operands_are_sets(const struct command *command)
{
    return strstr(command->operands, "INPUT") != NULL;
}

static bool take(const struct option *option, char *text, struct arguments *arguments,
                 struct failure *failure)
{
    if (option->groups == TAKES_INPUT)
        g_ptr_array_add(arguments->input_words,
                        g_strconcat("--", option->name, text ? "=" : "", text, NULL));
    if (option->groups & TAKES_CASE || strcmp(option->name, "steps") == 0)
        g_ptr_array_add(arguments->case_words,
                        g_strconcat("--", option->name, text ? "=" : "", text, NULL));
    if (!option->value || strcmp(option->value, "LIST") != 0)
        return option->take(option, text, arguments, failure);
    for (const char *item; (item = strsep(&text, ","));)
        if (!option->take(option, item, arguments, failure))
            return false;
    return true;
}

static bool take_inputs(const struct command *command, poptContext context,
                        struct arguments *arguments, struct failure *failure)
{
    arguments->inputs = poptGetArgs(context);
    while (arguments->inputs && arguments->inputs[arguments->input_count])
        arguments->input_count++;
    if (arguments->input_count < command->least_inputs)
        return FAIL(failure, "%s needs %s; for example: %s", command->name,
                    operands_are_sets(command) ? "an input" : command->operands, command->example);
    if (arguments->inputs && arguments->input_count > command->most_inputs)
        return FAIL(failure, "%s does not expect \"%s\"; see carom %s --help", command->name,
                    arguments->inputs[command->most_inputs], command->name);
    for (size_t k = 0; arguments->inputs && k < arguments->input_count; k++)
        if (operands_are_sets(command) &&
            !check_set_name(arguments->inputs[k], &arguments->input, failure))
            return false;
    progress_title(arguments->inputs ? arguments->inputs[0] : command->name);
    return true;
}

/* The library falls back in silence. */
static void warn_of_environment(const struct command *command, const carom_solver *solver)
{
    const char *const names[] = {"CAROM_KERNEL", "the profile"};
    const char *const troubles[] = {solver_kernel_variable_trouble(solver),
                                    solver_profile_trouble(solver)};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        if (!troubles[k] || !(command->groups & TAKES_ONE_VARIANT))
            continue;
        struct failure warning;
        failure_write(&warning, "%s is ignored: %s", names[k], troubles[k]);
        print_warning(warning.text);
    }
}

/* `texts` receives the options' values, for the caller to free. */
static enum exit_status parse_and_run(const struct command *command, poptContext context,
                                      GPtrArray *texts, struct arguments *arguments,
                                      struct failure *failure)
{
    const struct option *options[MOST_OPTIONS];
    command_options(command, options);
    int code;
    while ((code = poptGetNextOpt(context)) > 0) {
        if (code == HELP) {
            print_help(command);
            return EXIT_GOOD;
        }
        const struct option *option = options[code - 1];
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
    warn_of_environment(command, arguments->solver);
    return take_inputs(command, context, arguments, failure) ? command->run(arguments, failure)
                                                             : EXIT_BAD_INPUT;
}

/* argv[0] is the command's name. */
static enum exit_status command_main(const struct command *command, int argc, const char **argv)
{
    struct poptOption table[MOST_OPTIONS + 2];
    list_options(command, table);
    poptContext context = poptGetContext("carom", argc, argv, table, POPT_CONTEXT_NO_EXEC);
    GPtrArray *texts = g_ptr_array_new_with_free_func(free);
    struct arguments arguments = {.input = default_load_options(),
                                  .input_words = g_ptr_array_new_with_free_func(g_free),
                                  .case_words = g_ptr_array_new_with_free_func(g_free),
                                  .given = open_settings(),
                                  .min_time = 0.005};
    arguments.input.read.warn = print_warning;
    arguments.input.use = strcmp(command->name, "generate") == 0 ? TO_BE_WRITTEN
                          : command->groups & TAKES_VARIANTS     ? TO_BE_COMPARED
                                                                 : TO_BE_SOLVED;
    progress_connect(print_progress);

    struct failure failure = {"out of memory"};
    enum exit_status status = EXIT_BAD_INPUT;
    if (context && carom_create(&arguments.solver) == CAROM_OK)
        status = parse_and_run(command, context, texts, &arguments, &failure);
    if (status == EXIT_BAD_INPUT) {
        print_error(failure.text);
        for (int k = 1; k < argc; k++) /* the parse may have stopped before it */
            arguments.json |= strcmp(argv[k], "--json") == 0;
        if (arguments.json)
            print_json(json_pack("{s:o}", "error", json_text(failure.text)));
    }
    carom_destroy(arguments.solver);
    g_ptr_array_unref(arguments.input_words);
    g_ptr_array_unref(arguments.case_words);
    g_ptr_array_unref(texts);
    poptFreeContext(context);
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

static enum exit_status dispatch(int argc, const char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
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
    for (size_t k = 0; commands[k]; k++) {
        if (strcmp(name, commands[k]->name) == 0)
            return command_main(commands[k], argc - 1, argv + 1);
        append(unknown.text, sizeof unknown.text, "%s %s", k > 0 ? "," : "", commands[k]->name);
    }
    print_error(unknown.text);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    output_guard_signals();
    guard_standard_output();
    /* If our parent ignored it, our children's exit statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    /* With either, popt takes the options after an input for more inputs. So would a carom that
     * `compare` starts. */
    unsetenv("POSIXLY_CORRECT");
    unsetenv("POSIX_ME_HARDER");
    enum exit_status status = dispatch(argc, (const char **)argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "carom: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_BAD_INPUT;
    }
    return (int)status;
}

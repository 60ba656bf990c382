#include "help.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define PURPOSE "verifies and times contact impulses"

static const char about_inputs[] =
    "INPUT is a folder with bodies.csv and contacts.csv, a table of bodies, a file of LAMMPS, Yade "
    "or XYZ, a set in HDF5, a problem of Siconos or FCLIB, or a generated set such as "
    "pile:100k,seed=3,shuffle=1 or hex:4k,state=rest. A captured set brings its own settings, "
    "which options replace. Lengths and speeds are in the set's units. These options shape it:";

enum { FORM_COLUMNS = 26, WIDEST = 100 };

static char *synopsis_of(const struct command *command)
{
    return g_strchomp(g_strjoin(" ", "carom", command->name, command->operands, NULL));
}

/* Gives `print` a command's options that shape its input, or else all its others. */
static void each_option(const struct command *command, bool of_input,
                        void (*print)(const char *form, const char *help))
{
    g_autoptr(GPtrArray) options = command_options(command);
    for (size_t k = 0; k < options->len; k++) {
        const struct option *option = options->pdata[k];
        const char letter[] = {'-', option->letter, ',', ' ', '\0'};
        g_autofree char *form = g_strconcat(option->letter ? letter : "", "--", option->name,
                                            option->value ? " " : "", option->value, NULL);
        if (((option->groups & TAKES_INPUT) != 0) == of_input)
            print(form, option->help);
    }
}

/* Fills lines from the column `indent`, where the cursor stands. A line of the text that begins
 * with a space stays as it is. */
static void print_wrapped(const char *text, int indent)
{
    struct winsize window;
    const bool is_narrow = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
                           window.ws_col > 2 * FORM_COLUMNS && window.ws_col < WIDEST;
    const size_t room = (size_t)((is_narrow ? window.ws_col : WIDEST) - indent);
    for (int margin = 0;; margin = indent) {
        size_t length = strcspn(text, "\n");
        const char *space = length > room && *text != ' ' ? memrchr(text, ' ', room + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        printf("%*s%.*s\n", margin, "", (int)length, text);
        if (!text[length])
            return;
        text += length + 1;
    }
}

static void print_option(const char *form, const char *help)
{
    if (printf("  %-*s", FORM_COLUMNS - 4, form) > FORM_COLUMNS - 2)
        printf("\n%*s", FORM_COLUMNS - 2, "");
    fputs("  ", stdout);
    print_wrapped(help, FORM_COLUMNS);
}

void print_help(const struct command *command)
{
    g_autofree char *synopsis = synopsis_of(command);
    printf("Usage: %s [OPTION...]\n\n", synopsis);
    print_wrapped(command->summary, 0);
    putchar('\n');
    each_option(command, false, print_option);
    if (command->groups & TAKES_INPUT) {
        putchar('\n');
        print_wrapped(about_inputs, 0);
        putchar('\n');
        each_option(command, true, print_option);
    }
    printf("\nExample:\n  %s\n", command->example);
}

void print_usage(const struct command *const *commands, FILE *stream)
{
    fputs("Usage: carom COMMAND [OPTION...]\n\nSolves, " PURPOSE ".\n\n", stream);
    for (size_t k = 0; commands[k]; k++)
        fprintf(stream, "  %-9s %.*s\n", commands[k]->name,
                (int)strcspn(commands[k]->summary, "\n"), commands[k]->summary);
    fputs("\nEach takes --help and --json, and carom --man prints the man page. Example:\n"
          "  carom run pile:10k\n",
          stream);
}

/* A request, then text in which nothing is one. */
static void roff(const char *request, const char *text)
{
    printf("%s\n\\&", request);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\n' ? "\n.br\n\\&"
                                             : NULL;
        printf("%.*s", escape ? (int)strlen(escape) : 1, escape ? escape : text);
    }
    putchar('\n');
}

static void roff_entry(const char *term, const char *meaning)
{
    roff(".TP\n.B", term);
    roff(".", meaning);
}

void print_man_page(const struct command *const *commands)
{
    printf(".TH CAROM 1 \"\" \"Carom %s\"\n.nh\n.ad l\n.SH NAME\ncarom \\- solves, " PURPOSE "\n",
           carom_version());
    roff(".SH SYNOPSIS", "carom COMMAND [OPTION...]");
    roff(".PP", "A LIST has commas between its items. The keys of JSON output are described by the "
                "schemas in share/carom/schema.");
    puts(".SH COMMANDS");
    for (size_t k = 0; commands[k]; k++) {
        g_autofree char *synopsis = synopsis_of(commands[k]);
        roff(".SS", synopsis);
        roff(".", commands[k]->summary);
        each_option(commands[k], false, roff_entry);
        roff(".PP\nExample:\n.IP\n.B", commands[k]->example);
    }
    roff(".SH INPUTS", about_inputs);
    each_option(&command_solve, true, roff_entry);
    puts(".SH EXIT STATUS");
    roff_entry("0", "Good.");
    roff_entry("1", "A check failed: a mismatch, a regression, a plug-in, or a tolerance.");
    roff_entry("2", "Bad usage or input.");
    roff_entry("3", "A comparison was too noisy to judge.");
    puts(".SH ENVIRONMENT");
    roff_entry("CAROM_PROFILE", "A profile from carom tune, for the library to choose by.");
    roff_entry("CAROM_KERNEL", "The kernel to use where none is named.");
    roff_entry("CAROM_NO_MPI", "With 1, a process that mpiexec or srun started runs alone.");
    roff_entry("OMP_NUM_THREADS", "The most threads to use where no count is named.");
}

#include "help.h"

#include "options.h"
#include "suite/util/text.h"

#include <string.h>

#define PURPOSE "verifies and times contact impulses"

static const char about_inputs[] =
    "INPUT is a folder with bodies.csv and contacts.csv, a table of bodies, a LAMMPS dump\n"
    "or data file, a set in HDF5, a global problem of Siconos or FCLIB, or a generated set\n"
    "such as pile:100k,seed=3,shuffle=1 or hex:4k,state=rest.";

void print_usage(const struct command *const *commands, FILE *stream)
{
    fputs("Usage: carom COMMAND [OPTION...]\n\nSolves, " PURPOSE ".\n\n", stream);
    for (size_t k = 0; commands[k]; k++)
        fprintf(stream, "  %-9s %.*s\n", commands[k]->name,
                (int)strcspn(commands[k]->summary, "\n"), commands[k]->summary);
    fputs("\nEach takes --help and --json. Example:\n  carom run pile:10k\n", stream);
}

enum { FORM_BYTES = 128 };

static const char *form_of(const struct option *option, char form[FORM_BYTES])
{
    *form = '\0';
    if (option->letter)
        append(form, FORM_BYTES, "-%c, ", option->letter);
    append(form, FORM_BYTES, "--%s%s%s", option->name, option->value ? " " : "",
           option->value ? option->value : "");
    return form;
}

static const char *synopsis_of(const struct command *command, char form[FORM_BYTES])
{
    snprintf(form, FORM_BYTES, "carom %s%s%s", command->name, *command->operands ? " " : "",
             command->operands);
    return form;
}

void print_help(const struct command *command)
{
    char form[FORM_BYTES];
    printf("Usage: %s [OPTION...]\n\n%s\n\n", synopsis_of(command, form), command->summary);
    if (command->groups & TAKES_INPUT)
        printf("%s\n\n", about_inputs);
    const struct option *options[MOST_OPTIONS];
    for (size_t k = 0, count = command_options(command, options); k < count; k++)
        printf("  %-22s  %s\n", form_of(options[k], form), options[k]->help);
    printf("\nExample:\n  %s\n", command->example);
}

/* A request, then text in which nothing is one. */
static void roff(const char *request, const char *text)
{
    printf("%s\n\\&", request);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\n' ? "\n\\&"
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

static void roff_command(const struct command *command)
{
    char form[FORM_BYTES];
    roff(".SS", synopsis_of(command, form));
    roff(".", command->summary);
    const struct option *options[MOST_OPTIONS];
    for (size_t k = 0, count = command_options(command, options); k < count; k++)
        if (options[k]->groups != TAKES_INPUT)
            roff_entry(form_of(options[k], form), options[k]->help);
    roff(".PP\nExample:\n.IP\n.B", command->example);
}

void print_man_page(const struct command *const *commands)
{
    char form[FORM_BYTES];
    printf(".TH CAROM 1 \"\" \"Carom %s\"\n.nh\n.ad l\n.SH NAME\ncarom \\- solves, " PURPOSE "\n",
           carom_version());
    roff(".SH SYNOPSIS", "carom COMMAND [OPTION...]");
    puts(".SH COMMANDS");
    for (size_t k = 0; commands[k]; k++)
        roff_command(commands[k]);
    roff(".SH INPUTS", about_inputs);
    roff(".", "Every command that takes one has these options too.");
    for (const struct option *option = shared_options; option->name; option++)
        if (option->groups == TAKES_INPUT)
            roff_entry(form_of(option, form), option->help);
    puts(".SH EXIT STATUS");
    roff_entry("0", "Good.");
    roff_entry("1", "A check failed: a mismatch, a regression, or no convergence to a tolerance.");
    roff_entry("2", "Bad usage or input.");
    roff_entry("3", "A comparison was too noisy to judge.");
    puts(".SH ENVIRONMENT");
    roff_entry("CAROM_PROFILE", "A profile from carom tune, for the library to choose by.");
    roff_entry("CAROM_KERNEL", "The kernel to use where none is named.");
    roff_entry("OMP_NUM_THREADS", "The most threads to use where no count is named.");
}

/* Options. Those that commands share are in one table, from which each takes its groups. */
#ifndef CAROM_CLI_OPTIONS_H
#define CAROM_CLI_OPTIONS_H

#include "cli.h"

#include <regex.h>

/* Stores the text, which outlives the command, or says what is wrong with it. */
typedef bool option_taker(const struct option *option, const char *text,
                          struct arguments *arguments, struct failure *failure);

#define TAKER(name)                                                                                \
    bool name(const struct option *option, const char *text, struct arguments *arguments,          \
              struct failure *failure)

struct option {
    const char *name;
    char letter;
    unsigned groups;          /* 0 for all commands, and in a command's own table */
    const char *value, *help; /* a switch has no value; a LIST is taken item by item */
    option_taker *take;
    struct {
        void *own;     /* a command's own variable, */
        size_t offset; /* or else a member of struct arguments */
    } target;
    double least, most;
};

/* Their targets are a bool, a const char *, a double and an int. */
option_taker take_switch, take_text, take_real, take_whole;

/* clang-format off */
#define OWN(variable) {&(variable), 0}
#define AT(member) {NULL, offsetof(struct arguments, member)}
#define NO_TARGET {NULL, 0}
#define END_OF_OPTIONS {NULL, 0, 0, NULL, NULL, NULL, NO_TARGET, 0, 0}
/* clang-format on */

extern const struct option shared_options[];

/* If this succeeds, the caller calls regfree. */
bool compile_filter(regex_t *filter, const char *text, struct failure *failure);

enum { MOST_OPTIONS = 96 };

/* Lists those that a command takes, and returns their count. */
static inline size_t command_options(const struct command *command,
                                     const struct option *options[MOST_OPTIONS])
{
    size_t count = 0;
    for (const struct option *option = command->options; option && option->name; option++)
        options[count++] = option;
    for (const struct option *option = shared_options; option->name; option++)
        if (option->groups == 0 || (option->groups & command->groups))
            options[count++] = option;
    return count;
}

#endif

/* The options of all commands: one table, from which each command takes its groups. */
#ifndef CAROM_CLI_OPTIONS_H
#define CAROM_CLI_OPTIONS_H

#include "cli.h"

struct option {
    const char *name;
    char letter;
    unsigned groups;          /* 0 for all commands */
    const char *value, *help; /* a switch has no value */
    /* Stores the text, which outlives the command, or says what is wrong with it. */
    bool (*take)(const struct option *option, const char *text, struct arguments *arguments,
                 struct failure *failure);
    size_t offset; /* in struct arguments, for the options that share a `take` */
    double least, most;
};

/* Ends with a null name. */
extern const struct option option_table[];

#endif

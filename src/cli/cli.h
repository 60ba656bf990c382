/* The command line: the options, what every command is given, and how it ends. */
#ifndef CAROM_CLI_CLI_H
#define CAROM_CLI_CLI_H

#include "suite/load_set.h"
#include "suite/solve/selection.h"
#include "suite/solve/solve_set.h"
#include "suite/util/json.h"
#include "suite/util/text.h"
#include "terminal.h"

#include <glib.h>

#include <math.h>
#include <regex.h>
#include <string.h>

enum exit_status { EXIT_GOOD = 0, EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_TOO_NOISY = 3 };

static inline enum exit_status status_of(bool ran, bool passed)
{
    return !ran ? EXIT_BAD_INPUT : passed ? EXIT_GOOD : EXIT_CHECK_FAILED;
}

/* Which options a command takes. */
enum option_group {
    TAKES_SCENE = 1, /* what shapes an input, but for the loads */
    TAKES_OUTPUT = 2,
    TAKES_ONE_VARIANT = 4,
    TAKES_VARIANTS = 8,
    TAKES_TIMING = 16,
    TAKES_BENCH = 32,
    TAKES_SWEEPS = 64, /* of a single solve, and --bounce-below */
    TAKES_STEP = 128,  /* the options of a soft step, and the ordering */
    TAKES_METHOD = 256,
    TAKES_PRECISION = 512,
    TAKES_METHOD_LISTS = 1024, /* --method and --precision, each a list */
    TAKES_TARGET = 2048,       /* the two tolerances, and how often they are tested */
    TAKES_LOADS = 4096,        /* gravity and the like, which `simulate` has its own way with */
    TAKES_TIME_LIMIT = 8192,
    RUNS_ON_RANKS = 16384, /* under MPI; any other command runs on rank 0 alone */
    TAKES_INPUT = TAKES_SCENE | TAKES_LOADS,
    /* All that shape a timed case, which `serve` takes. */
    TAKES_CASE = TAKES_INPUT | TAKES_VARIANTS | TAKES_METHOD_LISTS | TAKES_TARGET | TAKES_STEP,
};

struct arguments {
    const char *const *inputs;
    size_t input_count;
    struct load_options input;
    GPtrArray *input_words;     /* those options as they were typed, to repeat a command */
    GPtrArray *case_words;      /* likewise all that shape a case, to repeat it in `serve` */
    GPtrArray *names_given;     /* of all the options that were typed */
    struct settings given;      /* for settings_for */
    struct selection selection; /* a list is empty if its option was not given */
    /* All that --method and --precision listed. `given` and `input` hold the last of each. */
    const struct method *methods[MOST_CHOICES];
    carom_type precisions[MOST_CHOICES];
    size_t method_count, precision_count;
    bool reference; /* --kernel reference */
    const char *output, *profile, *summary;
    regex_t *filter; /* may be null */
    int repetitions;
    double min_time, time_limit; /* the second is infinite unless it is given */
    bool json, list, weak, convergence;
    carom_solver *solver; /* alone, until solver_join */
    struct ranks *ranks;  /* null unless the command runs on them */
};

struct option;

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
option_taker take_fraction; /* as take_real, and also 1/60 */
option_taker take_method, take_filter;

/* The text's place among choices such as "a|b", or -1. */
int find_choice(const struct option *option, const char *text, const char *choices,
                struct failure *failure);

/* clang-format off */
#define OWN(variable) {&(variable), 0}
#define AT(member) {NULL, offsetof(struct arguments, member)}
#define NO_TARGET {NULL, 0}
#define END_OF_OPTIONS {NULL, 0, 0, NULL, NULL, NULL, NO_TARGET, 0, 0}
/* clang-format on */

/* One of these options, which have spaces between, that was typed. Null if none was. */
const char *any_given(const struct arguments *arguments, const char *names);

#define SOFT_STEP_OPTIONS "substeps hertz damping-ratio push-speed bounce-speed"

/* `usual` ends with null. */
void use_inputs_if_none(struct arguments *arguments, const char *const *usual);

struct command {
    /* The summary's first line stands alone in the list of commands. Help wraps its lines, except
     * those that begin with a space. The operands are counted, up to any -o: one in brackets may be
     * left out, and one with dots repeated. */
    const char *name, *operands, *summary, *example;
    unsigned groups;
    /* Fills in the failure if it returns EXIT_BAD_INPUT. One rank may return that while the others
     * make a call of ranks.h. */
    enum exit_status (*run)(struct arguments *arguments, struct failure *failure);
    const struct option *options; /* its own, ending with a null name; may be null */
};

/* Those that a command takes. The caller frees the array. */
GPtrArray *command_options(const struct command *command);

extern const struct command command_run, command_info, command_generate, command_solve,
    command_collide, command_simulate, command_verify, command_bench, command_report,
    command_compare, command_serve, command_tune;

#endif

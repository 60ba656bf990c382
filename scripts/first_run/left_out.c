/* Stands for what `first-run` is built without: the other commands, the readers of files, and
 * shares. */
#include "cli/cli.h"
#include "suite/formats/read_set.h"
#include "suite/ranks/share.h"

static const char advice[] = "this program is only for a first scripts/run; use build/carom";

static enum exit_status refuse(struct arguments *arguments, struct failure *failure)
{
    (void)arguments;
    failure_write(failure, "%s", advice);
    return EXIT_BAD_INPUT;
}

#define LEAVE_OUT(word)                                                                            \
    const struct command command_##word = {                                                        \
        .name = #word, .operands = "[WORD...]", .summary = advice, .example = "", .run = refuse}

LEAVE_OUT(bench);
LEAVE_OUT(collide);
LEAVE_OUT(compare);
LEAVE_OUT(generate);
LEAVE_OUT(info);
LEAVE_OUT(report);
LEAVE_OUT(serve);
LEAVE_OUT(simulate);
LEAVE_OUT(solve);
LEAVE_OUT(tune);
LEAVE_OUT(verify);

bool read_set(struct set *set, const char *path, const struct read_options *options,
              carom_type precision, bool *has_contacts, struct failure *failure)
{
    (void)set, (void)options, (void)precision, (void)has_contacts;
    return FAIL(failure, "%s: %s", path, advice);
}

bool check_share_name(const char *input, const struct load_options *options, int ranks,
                      struct failure *failure)
{
    (void)options, (void)ranks;
    return FAIL(failure, "%s: %s", input, advice);
}

bool load_share(struct share *share, struct ranks *ranks, const char *input,
                const struct load_options *options, struct failure *failure)
{
    *share = (struct share){.has_whole = false};
    return check_share_name(input, options, ranks_count(ranks), failure);
}

/* carom generate */

#include "cli.h"
#include "suite/formats/write_set.h"
#include "suite/util/paths.h"

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    struct set set = {.bodies = 0};
    bool good = (arguments->output || FAIL(failure, "generate needs -o FOLDER, or -o FILE.h5")) &&
                set_spares_input(arguments->output, arguments->inputs[0], failure) &&
                write_set_is_possible(arguments->output, failure) &&
                load_set(&set, arguments->inputs[0], &arguments->input, failure) &&
                write_set(arguments->output, &set, NULL, failure);
    if (good && arguments->json)
        print_json(json_pack("{s:o, s:o, s:o, s:o}", "path", json_text(arguments->output), "bodies",
                             json_count(set.bodies), "contacts", json_count(set.contacts),
                             "checksum", json_checksum(set_checksum(&set))));
    else if (good && procedure_of(&set)->is_local)
        printf("Wrote a problem of %zu contacts to %s\n", set.contacts, arguments->output);
    else if (good)
        printf("Wrote %zu bodies and %zu contacts to %s\n", set.bodies, set.contacts,
               arguments->output);
    set_release(&set);
    return good ? EXIT_GOOD : EXIT_BAD_INPUT;
}

const struct command command_generate = {"generate",
                                         "INPUT -o PATH",
                                         "Writes a set as a folder of tables, or as HDF5 or "
                                         "FCLIB.\nFor those, PATH ends in .h5 or .fclib.",
                                         "carom generate pile:100k,seed=3 -o pile",
                                         TAKES_INPUT | TAKES_OUTPUT | TAKES_PRECISION,
                                         run,
                                         NULL};

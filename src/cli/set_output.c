#include "set_output.h"

#include "suite/formats/write_set.h"
#include "suite/util/paths.h"

bool set_output_is_possible(const struct arguments *arguments, struct failure *failure)
{
    const char *output = arguments->output;
    if (output && g_file_test(output, G_FILE_TEST_IS_DIR) &&
        g_file_test(arguments->inputs[0], G_FILE_TEST_IS_REGULAR) &&
        !outputs_avoid_set(arguments->inputs, 1, output, failure))
        return FAIL(failure,
                    "writing %s would replace an input, %s; choose another folder, or give the "
                    "folder as the input to update it",
                    output, arguments->inputs[0]);
    return !output || write_set_is_possible(output, failure);
}

/* A folder of tables. Form feeds divide the input into bodies, contacts, box and settings. */
#include "target.h"

#include "suite/formats/folder.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"bodies.csv", "contacts.csv", "box.csv", "settings.csv"};
    for (size_t k = 0; k < 4; k++) {
        const uint8_t *end = data ? memchr(data, '\f', size) : NULL;
        const size_t length = end ? (size_t)(end - data) : size;
        put_file(names[k], data, length, false);
        data = end ? end + 1 : NULL;
        size -= length + (end != NULL);
    }
    try_reading(scratch_folder(), &(struct read_options){.radius = NAN, .keeps_user_data = true});
    struct failure failure;
    require(folder_may_be_written(scratch_folder(), NULL, &failure) ||
                strstr(failure.text, "is in the way"),
            "a refusal names the file");
    try_reading(scratch_folder(), &(struct read_options){.radius = 1, .columns = "x,y,-"});
    return 0;
}

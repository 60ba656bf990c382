/* What the command cannot be made to show: the meter. */
#include "harness.h"

#include "suite/formats/read_set.h"
#include "suite/formats/write_set.h"
#include "suite/scene/generate.h"
#include "suite/util/progress.h"

#include <ftw.h>
#include <math.h>
#include <string.h>

static char root[] = "files-XXXXXX";

static size_t steps_read, steps_written, last_done;
static bool ended;

static void count_steps(const char *doing, size_t done, size_t total)
{
    CHECK(done == 0 || done >= last_done || done == total);
    ended = done == total;
    last_done = done;
    steps_read += strcmp(doing, "reading") == 0 && done > 0;
    steps_written += strncmp(doing, "writing", 7) == 0 && done > 0;
}

TEST(a_large_set_shows_progress_as_it_is_written_and_read)
{
    struct set made, back = {.bodies = 0};
    struct failure failure;
    bool has_contacts;
    progress_connect(count_steps);
    CHECK(generate(&made, "hex:60k", &failure) && write_set(root, &made, NULL, &failure));
    CHECK(steps_written >= 3 && ended);
    CHECK(read_set(&back, root, &(struct read_options){.radius = NAN}, &has_contacts, &failure));
    CHECK(steps_read >= 10 && ended && set_checksum(&back) == set_checksum(&made));
    set_release(&made);
    set_release(&back);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_set_shows_progress_as_it_is_written_and_read),
    };
    if (!mkdtemp(root))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}

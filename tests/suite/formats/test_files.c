/* What the command cannot be made to show: the meter, text that is read whole, and sets with every
 * column. */
#include "harness.h"
#include "sets_3d.h"

#include "suite/formats/read_set.h"
#include "suite/formats/text/text_file.h"
#include "suite/formats/write_set.h"
#include "suite/scene/generate/generate.h"
#include "suite/solve/solve_set.h"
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
    CHECK(read_set(&back, root, &(struct read_options){.radius = NAN}, 0, &has_contacts, &failure));
    CHECK(steps_read >= 10 && ended && set_checksum(&back) == set_checksum(&made));
    set_release(&made);
    set_release(&back);
}

/* The file is a head, then a piece so many times. */
static bool reads_whole_as(const char *head, const char *piece, size_t bytes, size_t times,
                           const char *wanted)
{
    char path[64];
    struct text_file text;
    struct failure failure;
    snprintf(path, sizeof path, "%s/text", root);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(head, file) >= 0);
    for (size_t k = 0; k < times; k++)
        CHECK(fwrite(piece, bytes, 1, file) == 1);
    CHECK(fclose(file) == 0 && text_open_whole(&text, path, &failure));
    const size_t length = strlen(wanted);
    bool same = strlen(text.cursor) == times * length + 1;
    for (size_t k = 0; same && k < times; k++)
        same = memcmp(text.cursor + k * length, wanted, length) == 0;
    text_close(&text);
    return same;
}

TEST(whole_text_is_utf8_however_long_its_line)
{
    CHECK(reads_whole_as("\xef\xbb\xbf", "\xe2\x82\xac", 3, 500000, "\xe2\x82\xac"));
    CHECK(reads_whole_as("\xff\xfe", "x\0\x3c\xd8\xb1\xdf", 6, 300000, "x\xf0\x9f\x8e\xb1"));
    CHECK(reads_whole_as("", "\xe9", 1, 400000, "\xef\xbf\xbd"));
}

static uint64_t solved_checksum(const struct set *set)
{
    carom_solver *solver = NULL;
    struct solution solution;
    struct failure failure;
    CHECK(carom_create(&solver) == CAROM_OK && solution_create(&solution, set));
    CHECK(solve_set(solver, set, settings_for(open_settings(), set), (struct variant){0}, &solution,
                    NULL, &failure));
    const uint64_t checksum = solution_checksum(&solution);
    solution_release(&solution);
    carom_destroy(solver);
    return checksum;
}

static void check_reads_as(const char *path, const struct set *made)
{
    struct set back = {.bodies = 0};
    struct failure failure;
    bool has_contacts;
    CHECK(read_set(&back, path, &(struct read_options){.radius = NAN}, 0, &has_contacts, &failure));
    CHECK(!made->pair_step || set_mark_as_pairs(&back) == SIZE_MAX);
    CHECK(back.space == SPACE_3D && back.precision == made->precision);
    CHECK(set_checksum(&back) == set_checksum(made));
    CHECK(solved_checksum(&back) == solved_checksum(made));
    set_release(&back);
}

static void capture_set(const struct set *set, const char *folder)
{
    carom_solver *solver = NULL;
    struct solution solution;
    struct view view;
    CHECK(carom_create(&solver) == CAROM_OK && solution_create(&solution, set));
    view_open(&view, set, &solution, false);
    const struct settings settings = settings_for(open_settings(), set);
    const carom_pairs pairs = {sizeof pairs, &view.bodies, &view.other_side, &view.contacts};
    CHECK(plan_set(solver, set, &view, settings, (struct variant){0}) == CAROM_OK);
    CHECK((set->pair_step ? carom_capture_pairs(solver, &pairs, folder)
           : procedure_of(set)->moves
               ? carom_capture_step(solver, &view.bodies, &view.contacts, settings.dt, folder)
               : carom_capture(solver, &view.bodies, &view.contacts, folder)) == CAROM_OK);
    solution_release(&solution);
    carom_destroy(solver);
}

static void check_round_trips(const struct set *set)
{
    char path[64];
    struct failure failure;
    snprintf(path, sizeof path, "%s/written", root);
    CHECK(write_set(path, set, NULL, &failure));
    check_reads_as(path, set);
    snprintf(path, sizeof path, "%s/captured", root);
    capture_set(set, path);
    check_reads_as(path, set);
    snprintf(path, sizeof path, "%s/written.h5", root);
    if (write_set(path, set, NULL, &failure))
        check_reads_as(path, set);
    else
        CHECK(strstr(failure.text, "without HDF5"));
}

TEST(a_3d_set_keeps_its_bits_when_it_is_written_or_captured)
{
    for (unsigned traits = 0; traits < (AS_PAIRS | AS_STEP); traits++) {
        struct set set;
        random_set_3d(&set, traits + 1, 20, 40, traits);
        check_round_trips(&set);
        set_release(&set);
    }
}

TEST(a_3d_set_that_lies_in_a_plane_stays_3d)
{
    struct set flat, lifted;
    struct failure failure;
    CHECK(generate(&flat, "hex:40", &failure));
    lift_set(&lifted, &flat);
    check_round_trips(&lifted);
    set_release(&flat);
    set_release(&lifted);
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
        cmocka_unit_test(whole_text_is_utf8_however_long_its_line),
        cmocka_unit_test(a_3d_set_keeps_its_bits_when_it_is_written_or_captured),
        cmocka_unit_test(a_3d_set_that_lies_in_a_plane_stays_3d),
    };
    if (!mkdtemp(root))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}

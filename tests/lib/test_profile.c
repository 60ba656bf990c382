/* What the library chooses, given a profile and the environment. */
#include "churn.h"

#include "lib/select/profile.h"

#include <sys/stat.h>
#include <unistd.h>

static char path[64];

static void write_text(const char *text, size_t size)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fwrite(text, 1, size, file) == size && fclose(file) == 0);
}

/* '@' stands for this machine's cores and processor. */
static const char *write_profile(const char *pattern)
{
    static char text[1 << 16];
    char processor[CPU_NAME_BYTES];
    cpu_name(processor);
    for (*text = '\0'; *pattern; pattern++)
        if (*pattern == '@')
            append(text, sizeof text, "cores=%d processor=%s",
                   profile_cores(solver_topology(shared_solver())), processor);
        else
            append(text, sizeof text, "%c", *pattern);
    write_text(text, strlen(text));
    return text;
}

#define HEAD "carom-profile 1\n"
#define ROW(contacts, kernel)                                                                      \
    "work=network contacts=" #contacts " kernel=" kernel                                           \
    " schedule=colour threads=1 placement=none tile=0 "

/* Solves with whatever the solver has been told, and returns its account of the choice. */
static const char *choice_for(carom_solver *solver, const char *recipe)
{
    struct set set;
    struct solution solution;
    struct failure failure;
    generate_or_fail(&set, recipe);
    CHECK(solution_create(&solution, &set));
    EXPECT(solve_set(solver, &set, default_settings(), solver_wanted(solver), &solution, NULL,
                     &failure),
           "%s", failure.text);
    solution_release(&solution);
    set_release(&set);
    return carom_explain(solver);
}

#define EXPECT_WORDS(text, words)                                                                  \
    do {                                                                                           \
        const char *said = (text);                                                                 \
        EXPECT(strstr(said, words), "\"%s\" lacks \"%s\"", said, words);                           \
    } while (0)

static carom_solver *solver_with(const char *pattern, carom_status expected)
{
    carom_solver *solver;
    write_profile(pattern);
    CHECK(carom_create(&solver) == CAROM_OK);
    EXPECT(carom_set_profile(solver, path) == expected, "%s", carom_last_error(solver)->message);
    return solver;
}

TEST(the_nearest_size_is_used_and_a_far_one_is_not)
{
    carom_solver *solver =
        solver_with(HEAD ROW(100, "scalar") "@\n" ROW(900, "autovec") "@\n", CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:290"),
                 "scalar/colour/threads:1 for 290 contacts: kernel from the profile");
    EXPECT_WORDS(choice_for(solver, "hex:310"), ":3, tuned on 900 contacts");
    EXPECT_WORDS(choice_for(solver, "hex:3600"), "autovec/");
    EXPECT_WORDS(choice_for(solver, "hex:3610"), "kernel by default");
    EXPECT_WORDS(choice_for(solver, "hex:24"), "no row for a network within 4 times");
    EXPECT_WORDS(choice_for(solver, "pairs:100"), "no row for pairs");
    CHECK(carom_set_profile(solver, NULL) == CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:100"), "there is no profile");
    carom_destroy(solver);
}

TEST(contacts_that_persist_take_a_profiles_kernel_and_not_its_tiles)
{
    static struct churn churn;
    carom_solver *solver = solver_with(HEAD "work=step contacts=400 kernel=scalar schedule=tiled "
                                            "threads=1 placement=none tile=64 @\n",
                                       CAROM_OK);
    churn_begin(&churn, solver, 1, 2, false);
    churn_run(&churn, solver, 1);
    EXPECT_WORDS(carom_explain(solver), "scalar/colour/threads:1 for");
    EXPECT_WORDS(carom_explain(solver), "kernel from the profile, schedule by default");
    carom_destroy(solver);
}

TEST(joined_files_are_one_profile_in_which_the_last_word_stands)
{
    carom_solver *solver = solver_with(
        "# the first\r\n" HEAD ROW(100, "scalar") "@  \r\n\n\xef\xbb\xbf" HEAD ROW(
            100, "autovec") "later_key=1 @\n" ROW(100, "scalar") "cores=1 processor=Z80",
        CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:100"), "autovec/");
    carom_destroy(solver);
}

TEST(a_row_that_cannot_serve_leaves_the_defaults_and_says_why)
{
    static const char *const cases[][2] = {
        {HEAD ROW(100, "scalar") "cores=1 processor=Z80\n", "no row for this processor ("},
        {HEAD ROW(100, "retired") "@\n", ":2 names a kernel that cannot run here"},
        {HEAD ROW(100, "avx2_fma") "@\n", ":2 names a"},
        {HEAD "work=network contacts=100 kernel=scalar schedule=retired threads=1 placement=none "
              "tile=0 @\n",
         "schedule that this build lacks"}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        carom_solver *solver = solver_with(cases[k][0], CAROM_OK);
        EXPECT_WORDS(choice_for(solver, "hex:100"), cases[k][1]);
        EXPECT_WORDS(carom_explain(solver), "kernel by default");
        carom_destroy(solver);
    }
}

TEST(no_row_picks_a_kernel_that_this_processor_lacks)
{
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++) {
        char pattern[256] = "";
        append(pattern, sizeof pattern, HEAD ROW(100, "%s") "@\n", (*kernel)->name);
        carom_solver *solver = solver_with(pattern, CAROM_OK);
        choice_for(solver, "hex:100");
        CHECK((solver_chosen(solver).kernel == *kernel) ==
              (!kernel_obstacle(*kernel) && !(*kernel)->inexact));
        carom_destroy(solver);
    }
}

TEST(a_damaged_file_is_ignored_whole_and_its_line_is_named)
{
#define GOOD HEAD ROW(100, "scalar") "@\n"
    static const char *const cases[][2] = {
        {"", ":1: the profile is empty"},
        {ROW(100, "scalar") "@\n", ":1: this is not a profile"},
        {GOOD "carom-profile 2\n", ":3: format version 2"},
        {GOOD "work=network contacts=10", ":3: the row has no kernel"},
        {GOOD "threads=513", ":3: threads is out of range"},
        {GOOD "contacts=99999999999999999999999", ":3: contacts is out"},
        {GOOD "tile=1 tile=1", ":3: tile is given twice"},
        {GOOD "<<<<<<< HEAD", ":3: a row is made of"}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        carom_solver *solver = solver_with(cases[k][0], CAROM_BAD_FILE);
        EXPECT_WORDS(carom_last_error(solver)->message, cases[k][1]);
        EXPECT_WORDS(choice_for(solver, "hex:100"), "kernel by default");
        EXPECT_WORDS(carom_explain(solver), cases[k][1]);
        carom_destroy(solver);
    }
}

TEST(what_is_not_a_plain_file_is_refused_without_a_wait)
{
    carom_solver *solver = solver_with(GOOD, CAROM_OK);
    CHECK(unlink(path) == 0 && carom_set_profile(solver, path) == CAROM_BAD_FILE);
    CHECK(mkfifo(path, 0600) == 0 && carom_set_profile(solver, path) == CAROM_BAD_FILE &&
          unlink(path) == 0);
    CHECK(carom_set_profile(solver, ".") == CAROM_BAD_FILE);
    CHECK(carom_set_profile(NULL, path) == CAROM_BAD_ARGUMENT && *carom_explain(NULL));
    carom_destroy(solver);
}

TEST(no_corruption_changes_the_answer)
{
    struct set set;
    struct random random = {1};
    generate_or_fail(&set, "pile:300");
    const uint64_t expected =
        checksum_of(&set, default_settings(), (struct variant){.threads = 0}, NULL);
    char whole[1024] = "", text[sizeof whole];
    append(whole, sizeof whole, "%s",
           write_profile(HEAD "work=network contacts=300 kernel=autovec schedule=tiled threads=2 "
                              "placement=compact tile=10 @\n"));
    size_t used = 0;
    for (size_t trial = 0; trial < 1500; trial++) {
        const size_t length = strlen(whole);
        memcpy(text, whole, sizeof text);
        for (size_t k = 0; trial >= length && k <= trial % 2; k++) {
            const size_t at = random_below(&random, length);
            text[at] =
                (char)(trial % 3 ? '0' + random_below(&random, 10) : random_below(&random, 256));
        }
        write_text(text, trial < length ? trial : length);
        carom_set_profile(shared_solver(), path);
        CHECK(checksum_of(&set, default_settings(), (struct variant){.threads = 0}, NULL) ==
              expected);
        used += strstr(carom_explain(shared_solver()), "from the profile") != NULL;
    }
    CHECK(used > 10);
    carom_set_profile(shared_solver(), NULL);
    set_release(&set);
}

TEST(the_caller_outranks_the_variable_which_outranks_the_profile)
{
    carom_solver *solver;
    write_profile(HEAD "work=network contacts=9000 kernel=scalar schedule=tiled threads=1 "
                       "placement=compact tile=99 @\n");
    CHECK(setenv("CAROM_PROFILE", path, 1) == 0 && setenv("CAROM_KERNEL", "autovec", 1) == 0);
    CHECK(carom_create(&solver) == CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:9k"), "autovec/tiled/threads:1/placement:compact/tile:99 "
                                               "for 9000 contacts: kernel from CAROM_KERNEL");
    CHECK(carom_set_kernel(solver, "scalar") == CAROM_OK &&
          carom_set_schedule(solver, "tiled") == CAROM_OK &&
          carom_set_threads(solver, 1) == CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:9k"),
                 "scalar/tiled/threads:1 for 9000 contacts: kernel as asked");
    carom_destroy(solver);

    CHECK(setenv("CAROM_KERNEL", "avx", 1) == 0 && carom_create(&solver) == CAROM_OK);
    CHECK(carom_last_error(solver)->status == CAROM_OK);
    EXPECT_WORDS(choice_for(solver, "hex:9k"), "CAROM_KERNEL is ignored: no kernel \"avx\"");
    CHECK(solver_chosen(solver).kernel == kernel_named("scalar"));
    carom_destroy(solver);
    CHECK(unsetenv("CAROM_PROFILE") == 0 && unsetenv("CAROM_KERNEL") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_size_is_used_and_a_far_one_is_not),
        cmocka_unit_test(contacts_that_persist_take_a_profiles_kernel_and_not_its_tiles),
        cmocka_unit_test(joined_files_are_one_profile_in_which_the_last_word_stands),
        cmocka_unit_test(a_row_that_cannot_serve_leaves_the_defaults_and_says_why),
        cmocka_unit_test(no_row_picks_a_kernel_that_this_processor_lacks),
        cmocka_unit_test(a_damaged_file_is_ignored_whole_and_its_line_is_named),
        cmocka_unit_test(what_is_not_a_plain_file_is_refused_without_a_wait),
        cmocka_unit_test(no_corruption_changes_the_answer),
        cmocka_unit_test(the_caller_outranks_the_variable_which_outranks_the_profile),
    };
    append(path, sizeof path, "test-%ld.profile", (long)getpid());
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}

/* The ranks' shares add up to the set that a lone process has, however they were come by. */
#include "harness.h"
#include "thread_ranks.h"

#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/formats/write_set.h"
#include "suite/ranks/share.h"
#include "suite/scene/generate/generate.h"
#include "suite/set/rows.h"
#include "suite/solve/solve_set.h"

#if __has_include(<hdf5.h>)
#include <hdf5.h>
#endif

#include <ftw.h>
#include <stdatomic.h>

#define FILES VECTORS "/../files/"

static const int rank_counts[] = {1, 2, 3, 4, 7};
static char root[] = "shares-XXXXXX";
static atomic_int warnings;

struct job {
    const char *input, *output;
    struct load_options options;
    const struct set *dealt; /* in place of an input */
    enum partition partition;
    bool gathers;
    int ranks;
    struct share shares[MOST_THREAD_RANKS];
    struct failure failures[MOST_THREAD_RANKS];
    bool good[MOST_THREAD_RANKS];
};

static void make(struct set *set, const char *recipe)
{
    struct failure failure;
    EXPECT(generate(set, recipe, &failure), "%s", failure.text);
}

static void count_warning(G_GNUC_UNUSED const char *text)
{
    warnings++;
}

static struct job *new_job(const char *input)
{
    static struct job job;
    for (int rank = 0; rank < job.ranks; rank++)
        share_release(&job.shares[rank]);
    job = (struct job){input, .options = default_load_options()};
    job.options.read.warn = count_warning;
    job.options.read.keeps_user_data = true;
    return &job;
}

/* Each value tells its column and its row in the whole. */
static bool make_up_solution(struct solution *solution, const struct set *set)
{
    struct solution_column columns[SOLUTION_COLUMNS];
    const bool good = solution_create(solution, set);
    for (size_t k = good ? solution_columns(solution, columns) : 0; k-- > 0;)
        for (size_t row = 0; row < columns[k].rows; row++)
            reals_put(columns[k].values, row,
                      (double)k / 32 + (double)(columns[k].of_bodies
                                                    ? whole_body_row
                                                    : whole_contact_row)(set, row));
    return good;
}

static void work(struct transport *transport, void *context)
{
    struct job *job = context;
    struct share *share = &job->shares[transport->rank];
    struct failure *failure = &job->failures[transport->rank];
    struct solution solution = {.bodies = 0};
    struct ranks ranks;
    job->good[transport->rank] =
        ranks_open(&ranks, transport) &&
        (job->dealt ? deal_set(share, &ranks, job->dealt, job->partition, 5, failure)
                    : load_share(share, &ranks, job->input, &job->options, failure)) &&
        (!job->gathers || gather_set(share, failure)) &&
        (!job->output || (make_up_solution(&solution, &share->set) &&
                          write_solved_share(job->output, share, &solution, INFINITY, failure)));
    solution_release(&solution);
    ranks_close(&ranks);
}

static bool run(struct job *job, int ranks)
{
    for (int rank = 0; rank < job->ranks; rank++)
        share_release(&job->shares[rank]);
    run_on_ranks(job->ranks = ranks, work, job);
    for (int rank = 1; rank < ranks; rank++)
        CHECK(job->good[rank] == job->good[0] &&
              job->shares[rank].has_whole == job->shares[0].has_whole &&
              (job->good[0] || strcmp(job->failures[rank].text, job->failures[0].text) == 0));
    return job->good[0];
}

static void expect_rows_of(const struct set *whole, const struct set *set, size_t part)
{
    struct array own[MOST_ARRAYS], all[MOST_ARRAYS];
    const size_t count = set_arrays(set, part, own);
    CHECK(set_arrays(whole, part, all) == count);
    for (size_t row = 0, next = 0; row < (part == PART_BODIES ? set->bodies : set->contacts);
         row++) {
        const size_t at = (part == PART_BODIES ? whole_body_row : whole_contact_row)(set, row);
        CHECK(at >= next && at < (part == PART_BODIES ? whole->bodies : whole->contacts));
        next = at + 1;
        for (size_t k = 0, width; k < count; k++) {
            CHECK((width = own[k].width) == all[k].width);
            EXPECT(
                !memcmp((char *)own[k].data + row * width, (char *)all[k].data + at * width, width),
                "%s differs in array %zu of part %zu, at row %zu", whole->label, k, part, at);
        }
        CHECK(part == PART_BODIES || (whole_body_row(set, set->a[row]) == whole->a[at] &&
                                      whole_body_row(set, set->b[row]) == whole->b[at]));
    }
}

static void expect_part_of(const struct set *whole, const struct set *set)
{
    const struct set_columns own = set_columns_of(set), all = set_columns_of(whole);
    const struct settings *settings = &set->capture.settings;
    CHECK(own.shape == all.shape && own.body == all.body && own.contact == all.contact);
    CHECK(whole_bodies(set) == whole->bodies && whole_contacts(set) == whole->contacts);
    CHECK(!strcmp(set->label, whole->label) && !strcmp(set->suffix, whole->suffix));
    CHECK(set->space == whole->space && set->outline == whole->outline &&
          set_dt(set) == set_dt(whole) && set->kick_time == whole->kick_time &&
          !memcmp(set->units, whole->units, sizeof set->units));
    CHECK(settings->ordering == whole->capture.settings.ordering &&
          settings->method == whole->capture.settings.method &&
          settings->bounce_below == whole->capture.settings.bounce_below);
    expect_rows_of(whole, set, PART_BODIES);
    expect_rows_of(whole, set, PART_CONTACTS);
}

/* Returns how many copies of moving bodies there are, beyond the first. */
static size_t expect_union(const struct job *job, const struct set *whole)
{
    unsigned char *answered = g_malloc0(whole->bodies + 1), *held = g_malloc0(whole->contacts + 1);
    size_t bodies = 0, contacts = 0, copies = 0;
    for (int rank = 0; rank < job->ranks; rank++) {
        const struct set *set = &job->shares[rank].set;
        bool *is_touched = g_new0(bool, set->bodies + 1);
        expect_part_of(whole, set);
        for (size_t row = 0; row < set->contacts; row++, contacts++) {
            CHECK(held[whole_contact_row(set, row)]++ == 0);
            is_touched[set->a[row]] = is_touched[set->b[row]] = true;
        }
        for (size_t body = 0; body < set->bodies; body++) {
            const bool answers = set_answers_for(set, body);
            CHECK(answers ? answered[whole_body_row(set, body)]++ == 0 : is_touched[body]);
            bodies += answers;
            copies += !answers && !set_is_fixed(set, body);
        }
        g_free(is_touched);
    }
    CHECK(bodies == whole->bodies && contacts == whole->contacts);
    g_free(answered);
    g_free(held);
    return copies;
}

static void expect_lone_set(struct job *job, int ranks, bool is_dealt)
{
    struct set whole;
    struct failure failure;
    warnings = 0;
    EXPECT(load_set(&whole, job->input, &job->options, &failure), "%s", failure.text);
    const int lone_warnings = atomic_exchange(&warnings, 0);
    EXPECT(run(job, ranks), "%s on %d: %s", job->input, ranks, job->failures[0].text);
    EXPECT(job->shares[0].has_whole == (is_dealt || job->gathers), "%s on %d", job->input, ranks);
    EXPECT(warnings == lone_warnings, "%s warns %d times", job->input, warnings);
    if (!job->options.read.keeps_user_data)
        set_drop_shapes(&whole);
    expect_union(job, &whole);
    if (job->shares[0].has_whole)
        expect_part_of(&whole, &job->shares[0].whole);
    set_release(&whole);
}

TEST(generated_shares_add_up_to_the_set)
{
    const char *const names[] = {"hex",     "fcc",    "pile",    "heap",
                                 "spheres", "bricks", "pyramid", "boxes"};
    const int sizes[] = {0, 1, 2, 5, 37, 1000, 1001};
    for (size_t k = 0; k < COUNT_OF(names) * COUNT_OF(sizes); k++) {
        g_autofree char *recipe = g_strdup_printf("%s:%d,seed=%zu", names[k / COUNT_OF(sizes)],
                                                  sizes[k % COUNT_OF(sizes)], k);
        for (size_t r = k % 2; r < COUNT_OF(rank_counts); r += 2)
            expect_lone_set(new_job(recipe), rank_counts[r], false);
    }
}

/* These are deep enough for a rank to forget what lies buried. */
TEST(states_and_options_apply_to_generated_shares)
{
    const char *const recipes[] = {"spheres:80k,state=rest", "pile:30k,state=rest", "pyramid:65k",
                                   "fcc:999,state=step", "hex:999,state=rest"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct job *job = new_job(recipes[k]);
        job->options.friction = 0.3;
        job->options.wall_friction = 0.1;
        job->options.precision = k % 2 ? CAROM_DOUBLE : 0;
        job->gathers = k > 2;
        expect_lone_set(job, 3, false);
    }
}

TEST(what_needs_the_whole_set_is_dealt)
{
    const char *const recipes[] = {
        "pile:300,shuffle=1", "boxes:300,varied=2,state=step", "drum:300",
        "hex:300,arms=1",     "fcc:300,compliant=1",           "chain:2",
        "tumbler:0"};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++)
        expect_lone_set(new_job(recipes[k % COUNT_OF(recipes)]),
                        rank_counts[k % COUNT_OF(rank_counts)], true);
    struct job *job = new_job("hex:300,state=rest");
    job->options.gravity = 3;
    expect_lone_set(job, 2, true);
}

TEST(a_block_of_ten_thousand_million_contacts_is_made_alone)
{
    const char *const recipes[] = {"hex:10G", "fcc:10G"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct transport transport = {.rank = 499999, .ranks = 500000};
        struct set set;
        struct failure failure;
        for (bool is_full = false; !is_full; transport.rank -= 1234) { /* the top is ragged */
            CHECK(generate_share(PRECISION_SINGLE, &set, recipes[k],
                                 &(struct ranks){.transport = &transport}, &failure));
            is_full = set.contacts > 15000;
            CHECK(set.contacts < 30000);
            CHECK(!is_full || (whole_contact_row(&set, 0) > UINT32_MAX &&
                               whole_contact_row(&set, set.contacts - 1) < 10000000000));
            /* A slab would have more bodies of others than of its own. */
            size_t own = 0;
            for (size_t body = 0; body < set.bodies; body++)
                own += set_answers_for(&set, body);
            CHECK(!is_full || 2 * set.bodies < 3 * own);
            set_release(&set);
        }
    }
}

static void expect_refusal(struct job *job, int ranks, const char *words)
{
    EXPECT(!run(job, ranks) && strstr(job->failures[0].text, words), "not \"%s\" but \"%s\"", words,
           job->failures[0].text);
}

TEST(what_cannot_be_shared_is_refused_by_name)
{
    expect_refusal(new_job("pairs:10"), 2, "a set of pairs");
    expect_refusal(new_job("fcc:10,state=pairs"), 2, "a set of pairs");
    expect_refusal(new_job("hex:10,local=1"), 3, "a local problem");
    expect_refusal(new_job("drum:200M"), 3, "share of hex, pile,");
    expect_refusal(new_job("hex:200M,shuffle=1"), 3, "the limit is 100M");
    expect_refusal(new_job("hex:301M"), 3, "100M contacts for each rank");
    expect_refusal(new_job("no/such/file"), 3, "No such file");

    struct ranks ranks;
    struct share share = {.set.whole = {&ranks, 5, CAROM_MAX_ROWS + 1}};
    struct failure failure;
    CHECK(write_share_suits("out.h5", &share, &failure));
    CHECK(!write_share_suits("out", &share, &failure) && strstr(failure.text, "ends in .h5"));
    share.set.whole.contacts = (uint64_t)1 << 32;
    CHECK(!write_share_suits("out.h5", &share, &failure) && strstr(failure.text, "limit"));
}

static struct job *dealt(const struct set *set, enum partition partition, int ranks)
{
    struct job *job = new_job(NULL);
    job->dealt = set;
    job->partition = partition;
    EXPECT(run(job, ranks), "%s", job->failures[0].text);
    return job;
}

TEST(bodies_that_share_an_id_are_not_taken_for_one)
{
    struct set set;
    make(&set, "hex:50,varied=2");
    set.id_number[4] = set.id_number[set.bodies - 1] = 77;
    struct job *job = new_job(NULL);
    job->dealt = &set;
    expect_refusal(job, 2, "two bodies have the id 77");
    set_release(&set);
}

TEST(every_partition_adds_up_to_the_set)
{
    for (size_t k = 0; k < PARTITIONS * COUNT_OF(rank_counts); k++) {
        const int ranks = rank_counts[k / PARTITIONS];
        for (size_t contacts = 2; contacts < 400; contacts *= 100) {
            struct set set;
            make(&set, k % 2 ? "pile:400,varied=2,shuffle=1" : "boxes:400,varied=1");
            set.contacts = contacts; /* which leaves bodies that nothing touches */
            const struct job *job = dealt(&set, k % PARTITIONS, ranks);
            const struct set *last = &job->shares[ranks - 1].set;
            expect_union(job, &set);
            CHECK(k % PARTITIONS != PARTITION_EMPTY_RANK || ranks == 1 ||
                  last->bodies + last->contacts == 0);
            set_release(&set);
        }
    }
}

static void expect_balance(const struct job *job, const struct set *whole, size_t slack)
{
    for (int rank = 0; rank < job->ranks; rank++)
        CHECK(job->shares[rank].set.contacts <= whole->contacts / (size_t)job->ranks + slack);
}

/* A cut across n bodies in a square copies about sqrt(n) of them, and a random one most. */
TEST(blocks_are_equal_and_compact_and_keep_faces_whole)
{
    struct set set;
    make(&set, "bricks:12k,shuffle=1");
    for (int has_places = 1; has_places >= 0; has_places--) {
        double *const x = set.shape[SHAPE_X];
        set.shape[SHAPE_X] = has_places ? x : NULL;
        const struct job *job = dealt(&set, PARTITION_BLOCKS, 3);
        g_autoptr(GHashTable) rank_of_pair = g_hash_table_new(NULL, NULL);
        const size_t copies = expect_union(job, &set);
        EXPECT((double)copies < 2 * 3 * sqrt((double)set.bodies), "%zu copies, with%s places",
               copies, has_places ? "" : "out");
        expect_balance(job, &set, 8);
        for (int rank = 0; rank < job->ranks; rank++) {
            const struct set *own = &job->shares[rank].set;
            for (size_t row = 0; row < own->contacts; row++) {
                const size_t at = whole_contact_row(own, row);
                void *pair = GSIZE_TO_POINTER(set.a[at] * set.bodies + set.b[at]);
                const void *other = g_hash_table_lookup(rank_of_pair, pair);
                CHECK(!other || other == own);
                g_hash_table_insert(rank_of_pair, pair, (void *)own);
            }
        }
        set.shape[SHAPE_X] = x;
    }
    set_release(&set);
}

TEST(a_square_is_first_cut_across_its_rows)
{
    struct set set;
    make(&set, "hex:10k");
    const struct set *first = &dealt(&set, PARTITION_BLOCKS, 2)->shares[0].set;
    CHECK(whole_contact_row(first, first->contacts - 1) < 5100);
    set_release(&set);
}

static const char *path_of(const char *name)
{
    static char paths[2][64];
    static size_t next;
    snprintf(paths[++next % 2], sizeof *paths, "%s/%s", root, name);
    return paths[next % 2];
}

/* Here the ranks are threads. */
static bool has_hdf5(void)
{
#ifdef H5_HAVE_THREADSAFE
    return hdf5_is_built("", &(struct failure){""});
#else
    return false;
#endif
}

static const char *stored(struct set *set)
{
    static char path[64];
    struct failure failure;
    snprintf(path, sizeof path, "%s/set.h5", root);
    remove(path);
    EXPECT(write_set(path, set, NULL, &failure), "%s", failure.text);
    set_release(set);
    return path;
}

static void name_bodies(struct set *set, const char *prefix, int first, int step)
{
    CHECK((set->id = calloc(set->bodies, sizeof *set->id)));
    for (size_t body = 0; body < set->bodies; body++) {
        CHECK((set->id[body] = malloc(32)));
        snprintf(set->id[body], 32, "%s%d", prefix, first + step * (int)body);
    }
}

TEST(slices_of_a_file_add_up_to_the_set)
{
    if (!has_hdf5())
        skip();
    const char *const recipes[] = {"pile:700,shuffle=1",
                                   "boxes:300,varied=1,state=step",
                                   "hex:5,arms=1",
                                   "fcc:300,compliant=1",
                                   "chain:1",
                                   "hex:0"};
    struct set set;
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++) {
        make(&set, recipes[k / 2]);
        if (k % 2)
            name_bodies(&set, "", 1000, -4099);
        const char *path = stored(&set);
        for (size_t r = k % 3; r < COUNT_OF(rank_counts); r += 3) {
            struct job *job = new_job(path);
            job->options.wall_friction = 0.2;
            expect_lone_set(job, rank_counts[r], false);
        }
    }
    make(&set, "pile:300");
    name_bodies(&set, "disc", 0, 1);
    struct job *job = new_job(stored(&set));
    expect_lone_set(job, 3, true);
    job->options.read.keeps_user_data = false;
    expect_lone_set(job, 3, false);
}

TEST(bodies_that_touch_with_no_contact_are_pointed_out_once)
{
    if (!has_hdf5())
        skip();
    struct set set;
    make(&set, "hex:300");
    set.contacts -= 20;
    expect_lone_set(new_job(stored(&set)), 3, false);
    CHECK(warnings == 1);
}

TEST(every_version_is_read_as_a_lone_process_reads_it)
{
    if (!has_hdf5())
        skip();
    for (int version = 1; version <= 5; version++) {
        g_autofree char *path = g_strdup_printf(FILES "version%d.h5", version);
        struct job *job = new_job(path);
        job->options.read.keeps_user_data = false;
        expect_lone_set(job, 2, false);
        job->gathers = true;
        expect_lone_set(job, rank_counts[version - 1], false);
    }
}

TEST(a_shuffled_file_ends_up_in_blocks)
{
    if (!has_hdf5())
        skip();
    struct set set;
    make(&set, "hex:12k,shuffle=1");
    struct job *job = new_job(stored(&set));
    struct failure failure;
    CHECK(run(job, 4) && load_set(&set, job->input, &job->options, &failure));
    CHECK((double)expect_union(job, &set) < 2 * 2 * sqrt((double)set.bodies));
    expect_balance(job, &set, 8);
    set_release(&set);
}

static void expect_lone_failure(const char *path, const char *words)
{
    struct job *job = new_job(path);
    struct set set;
    struct failure failure;
    job->options.read.keeps_user_data = false;
    EXPECT(!load_set(&set, path, &job->options, &failure) && strstr(failure.text, words), "%s",
           failure.text);
    set_release(&set);
    expect_refusal(job, 4, failure.text);
}

#ifdef H5_HAVE_THREADSAFE
/* HDF5 renews its own checksum, but not the column's. */
static void change_cell(const char *path, const char *column, hsize_t row, int64_t value,
                        bool keeps_crc)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT),
                dataset = H5Dopen2(file, column, H5P_DEFAULT), space = H5Dget_space(dataset),
                one = H5Screate(H5S_SCALAR);
    CHECK(H5Sselect_elements(space, H5S_SELECT_SET, 1, &row) >= 0 &&
          H5Dwrite(dataset, H5T_NATIVE_INT64, one, space, H5P_DEFAULT, &value) >= 0 &&
          (keeps_crc || H5Adelete(dataset, "crc32") >= 0));
    H5Sclose(one);
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(file);
}
#else
#define change_cell(path, column, row, value, keeps_crc) ((void)(path))
#endif

TEST(a_bad_row_gives_every_rank_the_words_of_a_lone_process)
{
    if (!has_hdf5())
        skip();
    static const struct {
        const char *column;
        int row, value;
        bool has_ids, keeps_crc;
        const char *words;
    } faults[] = {{"contacts/nx", 290, 7, false, true, "fail their checksum"},
                  {"contacts/friction", 290, -1, false, false, "contacts:290: friction"},
                  {"contacts/b", 150, 9999, false, false, "numbered from 0"},
                  {"contacts/b", 150, 9999, true, false, "b is 9999; no body has that id"},
                  {"bodies/id", 90, 11, true, false, "already in row 10"},
                  {"bodies/id", 90, 10, false, false, "already in row 10"},
                  {"bodies/radius", 90, -1, false, false, "bodies:90: radius"}};
    for (size_t k = 0; k < COUNT_OF(faults); k++) {
        struct set set;
        make(&set, "hex:300");
        if (faults[k].has_ids)
            name_bodies(&set, "", 1, 1);
        const char *path = stored(&set);
        change_cell(path, faults[k].column, (unsigned)faults[k].row, faults[k].value,
                    faults[k].keeps_crc);
        expect_lone_failure(path, faults[k].words);
    }
    struct set set;
    make(&set, "hex:300");
    name_bodies(&set, "disc", 0, 1);
    memcpy(set.id[90], "disc7", sizeof "disc7");
    expect_lone_failure(stored(&set), "id is disc7; that is already in row 7");
}

static void expect_same_file(const char *one, const char *other)
{
    g_autofree char *first = NULL, *second = NULL;
    gsize bytes, other_bytes;
    CHECK(g_file_get_contents(one, &first, &bytes, NULL) &&
          g_file_get_contents(other, &second, &other_bytes, NULL));
    EXPECT(bytes == other_bytes && memcmp(first, second, bytes) == 0, "%s differs", other);
}

static void expect_lone_output(const char *input, const char *ending, const char *within,
                               bool is_dealt)
{
    g_autofree char *lone = g_strconcat(root, "/lone", ending, NULL),
                    *shared = g_strconcat(root, "/shared", ending, NULL);
    g_autofree char *lone_file = g_strconcat(lone, within, NULL),
                    *shared_file = g_strconcat(shared, within, NULL);
    struct job *job = new_job(input);
    struct set set;
    struct solution solution;
    struct failure failure;
    job->output = shared;
    EXPECT(load_set(&set, input, &job->options, &failure) && make_up_solution(&solution, &set) &&
               write_solved_set(lone, &set, &solution, INFINITY, &failure),
           "%s", failure.text);
    EXPECT(run(job, 3), "%s", job->failures[0].text);
    CHECK(job->shares[0].has_whole == is_dealt);
    expect_same_file(lone_file, shared_file);
    solution_release(&solution);
    set_release(&set);
}

TEST(ranks_write_the_folder_that_a_lone_process_writes)
{
    expect_lone_output("heap:500", "", "/bodies.csv", true);
    expect_lone_output("fcc:500", "", "/contacts.csv", true);
    expect_lone_output("bricks:500,varied=2", "", "/contacts.csv", true);
}

TEST(ranks_write_the_hdf5_file_that_a_lone_process_writes)
{
    if (!has_hdf5())
        skip();
    struct set set;
    expect_lone_output("hex:140k", ".h5", "", false); /* more than one slice */
    expect_lone_output("hex:0", ".h5", "", false);
    expect_lone_output("boxes:300,state=step", ".h5", "", false);
    CHECK(rename(path_of("lone.h5"), path_of("stepped.h5")) == 0);
    expect_lone_output(path_of("stepped.h5"), ".h5", "", false);

    make(&set, "pile:300,shuffle=1");
    name_bodies(&set, "", 7, 3);
    const char *path = stored(&set);
    expect_lone_output(path, ".h5", "", false);
    expect_lone_output(path, "", "/contacts.csv", true);

    make(&set, "pile:300");
    struct user_data *own = &set.user_data[PART_BODIES];
    CHECK(user_data_add_column(own, "batch", "", CELLS_TEXT, own->rows = set.bodies));
    for (size_t body = 0; body < set.bodies; body++)
        CHECK(user_column_add_cell(own->columns, body, body % 2 ? "odd" : "even"));
    expect_lone_output(stored(&set), ".h5", "", true);

    struct job *job = new_job("hex:300");
    job->output = path_of("no/folder.h5");
    expect_refusal(job, 3, "cannot write");
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_shares_add_up_to_the_set),
        cmocka_unit_test(states_and_options_apply_to_generated_shares),
        cmocka_unit_test(what_needs_the_whole_set_is_dealt),
        cmocka_unit_test(a_block_of_ten_thousand_million_contacts_is_made_alone),
        cmocka_unit_test(what_cannot_be_shared_is_refused_by_name),
        cmocka_unit_test(bodies_that_share_an_id_are_not_taken_for_one),
        cmocka_unit_test(every_partition_adds_up_to_the_set),
        cmocka_unit_test(blocks_are_equal_and_compact_and_keep_faces_whole),
        cmocka_unit_test(a_square_is_first_cut_across_its_rows),
        cmocka_unit_test(slices_of_a_file_add_up_to_the_set),
        cmocka_unit_test(bodies_that_touch_with_no_contact_are_pointed_out_once),
        cmocka_unit_test(every_version_is_read_as_a_lone_process_reads_it),
        cmocka_unit_test(a_shuffled_file_ends_up_in_blocks),
        cmocka_unit_test(a_bad_row_gives_every_rank_the_words_of_a_lone_process),
        cmocka_unit_test(ranks_write_the_folder_that_a_lone_process_writes),
        cmocka_unit_test(ranks_write_the_hdf5_file_that_a_lone_process_writes),
    };
    if (!mkdtemp(root))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    new_job(NULL);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || failures;
}

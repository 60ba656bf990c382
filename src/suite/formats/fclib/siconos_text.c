/* A friction problem as Siconos prints it, usually to a .dat file. */
#include "problem.h"

#include <ctype.h>

enum storage { DENSE, SPARSE_BLOCKS, SPARSE };

/* The first lines of a file, and with the last three, of each matrix. */
enum { DIMENSION, CONTACTS, STORAGE, ROWS, COLUMNS, HEADER_LINES };

/* It stops at the first fault, whose place is then its line and its `part`. */
struct scanner {
    struct fclib_problem problem;
    struct text_file *file;
    const char *at; /* in the latest line */
    const char *part;
    bool has_long_numbers;
};

#define STOP(in, ...) FAIL_PROBLEM(&(in)->problem, __VA_ARGS__)

/* Reads that many lines that each hold only a whole number. */
static bool peek_wholes(const char *text, int64_t *values, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        char *end;
        values[k] = strtoll(text, &end, 10);
        if (end == text || end[strspn(end, " \t")] != '\n')
            return false;
        text = end;
    }
    return true;
}

bool is_siconos_text(const char *text)
{
    int64_t header[HEADER_LINES] = {0};
    return peek_wholes(text, header, HEADER_LINES) &&
           (header[DIMENSION] == 2 || header[DIMENSION] == 3 || header[DIMENSION] == 5);
}

static bool goes_on(const struct scanner *in)
{
    return !has_failed(in->problem.fault);
}

/* Passes blanks and line ends. False at the end of the text, or after a fault. */
static bool find_word(struct scanner *in)
{
    while (goes_on(in) && *(in->at += strspn(in->at, " \t")) == '\n') {
        const char *line = text_next_line(in->file);
        in->at = line ? line : "\n";
        if (!line)
            return false;
    }
    return goes_on(in);
}

static bool need_word(struct scanner *in)
{
    return find_word(in) || STOP(in, "the file is cut short");
}

static bool refuse_word(struct scanner *in, const char *wanted)
{
    return STOP(in, "expected %s, and found \"%.*s\"", wanted,
                (int)MIN(strcspn(in->at, " \t\n"), 40), in->at);
}

static bool pass_word(struct scanner *in, const char *word)
{
    const bool found = find_word(in) && strncmp(in->at, word, strlen(word)) == 0;
    in->at += found ? strlen(word) : 0;
    return found;
}

/* Reads a whole number for each # of the pattern, whose other characters must be in the text. */
static void scan(struct scanner *in, const char *pattern, int64_t *values)
{
    for (const char *c = pattern; *c && need_word(in); c += 1 + (c[1] == ' ')) {
        char *end = NULL;
        if (*c == '#')
            *values++ = strtoll(in->at, &end, 10);
        if (end ? end == in->at || *end == '.' : *in->at != *c)
            refuse_word(in, end ? "a whole number" : pattern);
        else
            in->at = end ? end : in->at + 1;
    }
}

/* After a fault it gives the least. */
static int64_t scan_between(struct scanner *in, int64_t least, int64_t most, const char *name)
{
    int64_t value = least;
    scan(in, "#", &value);
    if (value < least || value > most)
        STOP(in, "%s is %" PRId64 ", out of the range from %" PRId64 " to %" PRId64, name, value,
             least, most);
    return goes_on(in) ? value : least;
}

static double scan_real(struct scanner *in)
{
    char *end;
    if (!need_word(in))
        return 0;
    const double value = strtod(in->at, &end);
    if (end == in->at || !isspace((unsigned char)*end))
        refuse_word(in, "a number");
    /* Cut before its exponent, a number is still a number. But a file with only short ones was
     * typed, and may well lack its last line end. */
    in->has_long_numbers |= end - in->at > 12;
    if (in->has_long_numbers && in->file->lacks_last_newline && end[0] == '\n' && !end[1])
        STOP(in, "the file may be cut short, for it ends in a number with no line end; if it is "
                 "whole, add one");
    in->at = end;
    return value;
}

static void scan_entry(struct scanner *in, struct matrix *matrix, int64_t row, int64_t column)
{
    matrix_add(&in->problem, matrix, row, column, scan_real(in));
}

/* Each range is a first index and one past the last. The values come column by column. */
static void scan_block(struct scanner *in, struct matrix *matrix, const int64_t rows[2],
                       const int64_t columns[2])
{
    for (int64_t column = columns[0]; goes_on(in) && rows[0] < rows[1] && column < columns[1];
         column++)
        for (int64_t row = rows[0]; goes_on(in) && row < rows[1]; row++)
            scan_entry(in, matrix, row, column);
}

static void check_size(struct scanner *in, const struct matrix *matrix, int64_t rows,
                       int64_t columns)
{
    if (rows != (int64_t)matrix->rows || columns != (int64_t)matrix->columns)
        STOP(in, "the sizes disagree: it is %" PRId64 " by %" PRId64 " here, and %zu by %zu above",
             rows, columns, matrix->rows, matrix->columns);
}

static void scan_dense(struct scanner *in, struct matrix *matrix)
{
    int64_t size[2] = {0};
    scan(in, "# #", size);
    check_size(in, matrix, size[0], size[1]);
    scan_block(in, matrix, (int64_t[]){0, size[0]}, (int64_t[]){0, size[1]});
}

/* Null after a fault. */
static void *make_room(struct scanner *in, size_t count, size_t size)
{
    if (!text_could_hold(in->file, count))
        STOP(in, "the file is cut short, for it is too small to hold %zu numbers", count);
    return problem_make_room(&in->problem, NULL, count + 1, size);
}

/* A list comes after a 0, so that one of cumulative sizes gives ranges. The caller frees it. */
static int64_t *scan_list(struct scanner *in, int64_t count, int64_t most, bool ascends,
                          const char *name)
{
    int64_t *list = make_room(in, (size_t)count, sizeof *list);
    for (int64_t k = 0; list && goes_on(in) && k < count; k++)
        list[k + 1] = scan_between(in, ascends ? list[k] : 0, most, name);
    return list;
}

static void scan_sparse_blocks(struct scanner *in, struct matrix *matrix)
{
    const int64_t rows = (int64_t)matrix->rows, columns = (int64_t)matrix->columns;
    const int64_t blocks = scan_between(in, 0, INT32_MAX, "the count of blocks");
    if (blocks == 0)
        return;
    const int64_t down = scan_between(in, 1, rows, "the count of block rows");
    const int64_t across = scan_between(in, 1, columns, "the count of block columns");
    g_autofree int64_t *row_ends = scan_list(in, down, rows, true, "a block's last row");
    g_autofree int64_t *column_ends = scan_list(in, across, columns, true, "a block's last column");
    if (goes_on(in))
        check_size(in, matrix, row_ends[down], column_ends[across]);
    const int64_t pointers = scan_between(in, 1, down + 1, "the count of row pointers");
    const int64_t filled = scan_between(in, 0, blocks, "the count of filled blocks");
    g_autofree int64_t *first_block = scan_list(in, pointers, filled, true, "a row pointer");
    g_autofree int64_t *block_column = scan_list(in, filled, across - 1, false, "a block's column");
    for (int64_t row = 0; goes_on(in) && row + 1 < pointers; row++) {
        for (int64_t k = first_block[row + 1]; goes_on(in) && k < first_block[row + 2]; k++) {
            scan_between(in, k, k, "the block's number");
            scan_block(in, matrix, &row_ends[row], &column_ends[block_column[k + 1]]);
        }
    }
}

static void scan_compressed(struct scanner *in, struct matrix *matrix, bool by_rows, int64_t count)
{
    if (by_rows && matrix->rows != matrix->columns)
        STOP(in, "Siconos prints the wrong number of compressed rows for a matrix that is not "
                 "square; store it as triplets or by columns");
    int64_t next = 0;
    for (int64_t outer = 0; goes_on(in) && outer < (int64_t)matrix->columns; outer++) {
        int64_t heading[3] = {0}, inner = 0;
        scan(in, by_rows ? "row # : locations # to #" : "col # : locations # to #", heading);
        if (heading[0] != outer || heading[1] != next || heading[2] < next - 1 ||
            heading[2] >= count)
            STOP(in,
                 "expected number %" PRId64 ", with locations from %" PRId64 " and below %" PRId64,
                 outer, next, count);
        for (; goes_on(in) && next <= heading[2]; next++) {
            scan(in, "# :", &inner);
            scan_entry(in, matrix, by_rows ? outer : inner, by_rows ? inner : outer);
        }
    }
    if (next != count)
        STOP(in, "the sizes disagree: nnz is %" PRId64 ", and it has %" PRId64 " entries", count,
             next);
}

/* As CSparse prints it, after a line for the form and one for CSparse's version. */
static void scan_sparse(struct scanner *in, struct matrix *matrix)
{
    int64_t form, size[3] = {0}, place[2] = {0};
    scan(in, "#", &form);
    need_word(in);
    in->at = strchr(in->at, '\n');
    const bool has_triplets = pass_word(in, "triplet:"), by_rows = pass_word(in, "csr:");
    scan(in, "#-by-#, nzmax: # nnz:", size);
    check_size(in, matrix, size[0], size[1]);
    const int64_t count = scan_between(in, 0, INT32_MAX, "nnz");
    in->at = strchr(in->at, '\n');
    if (!has_triplets)
        scan_compressed(in, matrix, by_rows, count);
    for (int64_t k = 0; has_triplets && goes_on(in) && k < count; k++) {
        scan(in, "# # :", place);
        scan_entry(in, matrix, place[0], place[1]);
    }
}

static void scan_matrix(struct scanner *in, struct matrix *matrix)
{
    static void (*const scanners[])(struct scanner *, struct matrix *) = {
        [DENSE] = scan_dense, [SPARSE_BLOCKS] = scan_sparse_blocks, [SPARSE] = scan_sparse};
    const int64_t storage = scan_between(in, DENSE, SPARSE, "the type of storage");
    int64_t size[2] = {0};
    scan(in, "# #", size);
    matrix_set_size(&in->problem, matrix, size[0], size[1]);
    if (matrix == &in->problem.h)
        problem_check_sizes(&in->problem);
    scanners[storage](in, matrix);
}

/* Nothing in a file names its kind. After M come the first lines of H, and after W comes q, which
 * could begin with whole numbers too. */
static bool is_local(struct scanner *in)
{
    const struct fclib_problem *problem = &in->problem;
    const int64_t size = (int64_t)(problem->dimension * problem->contacts);
    int64_t header[HEADER_LINES] = {0};
    if (in->at[strspn(in->at, " \t")] != '\n')
        return true;
    in->at = "\n";
    return !peek_wholes(text_look_ahead(in->file, 256), header + STORAGE, HEADER_LINES - STORAGE) ||
           ((int64_t)problem->m.rows == size &&
            (header[STORAGE] < DENSE || header[STORAGE] > SPARSE || header[ROWS] != size ||
             header[COLUMNS] != size));
}

/* Returns whether it has rolling friction, which adds to the dimension and gives a second list of
 * coefficients. */
static bool scan_problem(struct scanner *in)
{
    struct fclib_problem *problem = &in->problem;
    int64_t header[2] = {0};
    scan(in, "# #", header);
    problem->dimension = (size_t)header[DIMENSION];
    if (problem->dimension == 5)
        return true;
    problem_set_contacts(problem, header[CONTACTS]);
    in->part = goes_on(in) ? "the first matrix" : in->part;
    scan_matrix(in, &problem->m);
    if (!goes_on(in))
        return false;
    problem->is_local = is_local(in);
    in->part = problem->is_local ? "the only matrix" : "H";
    if (problem->is_local)
        problem_check_sizes(problem);
    else
        scan_matrix(in, &problem->h);
    for (size_t vector = 0; goes_on(in) && vector < PROBLEM_VECTORS; vector++) {
        if (!problem_has(problem, vector))
            continue;
        const size_t length = vector_length(problem, vector);
        in->part = vector_names[vector];
        problem->vector[vector] = make_room(in, length, sizeof(double));
        for (size_t k = 0; goes_on(in) && k < length; k++)
            problem->vector[vector][k] = scan_real(in);
        vector_check(problem, vector);
    }
    /* Older files end with a whole number, which Siconos passes over. */
    if (find_word(in) && peek_wholes(in->at, header, 1))
        in->at = strchr(in->at, '\n');
    size_t more = 0;
    for (; problem->dimension == 3 && more < problem->contacts && find_word(in); more++)
        scan_real(in);
    if (find_word(in))
        refuse_word(in, "the end of the file");
    if (more > 0 && more < problem->contacts)
        STOP(in, "expected the end of the file, and found %zu more numbers", more);
    return more > 0;
}

void read_siconos_text(struct reading *reading, struct text_file *file)
{
    struct failure cause = {""};
    struct scanner in = {{.fault = &cause}, file, "\n", .part = "the header"};
    const bool has_rolling = scan_problem(&in);
    if (text_check(file, &reading->fault) && has_failed(&cause))
        failure_note(&reading->fault, file->path, file->line - 1, "in %s of a Siconos problem: %s",
                     in.part, cause.text);
    in.problem.fault = &reading->fault;
    in.problem.place = file->path;
    problem_set_kind(&in.problem, (int64_t)in.problem.dimension, has_rolling);
    problem_to_set(&in.problem, reading, file->path);
    problem_release(&in.problem);
}

#include "siconos_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum storage { DENSE, SPARSE_BLOCKS, SPARSE };

/* The first lines of a file, and with the last three, of each matrix. */
enum { DIMENSION, CONTACTS, STORAGE, ROWS, COLUMNS, HEADER_LINES };

enum { PRINTED_REAL_BYTES = 33 };

/* A failure here names no place. The scanner's line and `part` are added at the end. */
struct scanner {
    struct text_file *file;
    const char *at; /* in the latest line */
    const char *part;
    struct failure *failure;
};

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

/* Passes blanks and line ends. False at the end of the text. */
static bool find_word(struct scanner *in)
{
    while (*(in->at += strspn(in->at, " \t")) == '\n') {
        const char *line = text_next_line(in->file);
        in->at = line ? line : "\n";
        if (!line)
            return false;
    }
    return true;
}

static bool need_word(struct scanner *in)
{
    return find_word(in) || FAIL(in->failure, "the file is cut short");
}

static bool refuse_word(struct scanner *in, const char *wanted)
{
    const size_t length = strcspn(in->at, " \t\n");
    return FAIL(in->failure, "expected %s, and found \"%.*s\"", wanted,
                (int)(length < 40 ? length : 40), in->at);
}

static bool pass_word(struct scanner *in, const char *word)
{
    const bool found = find_word(in) && strncmp(in->at, word, strlen(word)) == 0;
    in->at += found ? strlen(word) : 0;
    return found;
}

static void pass_line(struct scanner *in)
{
    in->at = strchr(in->at, '\n');
}

/* Reads a whole number for each # of the pattern, whose other characters must be in the text. */
static bool scan(struct scanner *in, const char *pattern, int64_t *values)
{
    for (const char *c = pattern; *c; c++) {
        if (*c == ' ')
            continue;
        if (!need_word(in))
            return false;
        char *end = NULL;
        if (*c == '#')
            *values++ = strtoll(in->at, &end, 10);
        if (end ? end == in->at || *end == '.' : *in->at != *c)
            return refuse_word(in, end ? "a whole number" : pattern);
        in->at = end ? end : in->at + 1;
    }
    return true;
}

static bool scan_between(struct scanner *in, int64_t least, int64_t most, const char *name,
                         int64_t *value)
{
    return scan(in, "#", value) &&
           ((*value >= least && *value <= most) ||
            FAIL(in->failure, "%s is %" PRId64 ", out of the range from %" PRId64 " to %" PRId64,
                 name, *value, least, most));
}

static bool scan_real(struct scanner *in, double *value)
{
    char *end;
    if (!need_word(in))
        return false;
    *value = strtod(in->at, &end);
    if (end == in->at || !isspace((unsigned char)*end))
        return refuse_word(in, "a number");
    in->at = end;
    /* Cut before its exponent, a number is still a number. */
    return !(in->file->lacks_last_newline && end[0] == '\n' && !end[1]) ||
           FAIL(in->failure, "the file may be cut short, for it ends in a number with no line end; "
                             "if it is whole, add one");
}

static bool scan_entry(struct scanner *in, struct matrix *matrix, int64_t row, int64_t column)
{
    double value;
    return scan_real(in, &value) && matrix_add(matrix, row, column, value, in->failure);
}

/* Each range is a first index and one past the last. The values come column by column. */
static bool scan_block(struct scanner *in, struct matrix *matrix, const int64_t rows[2],
                       const int64_t columns[2])
{
    for (int64_t column = columns[0]; rows[0] < rows[1] && column < columns[1]; column++)
        for (int64_t row = rows[0]; row < rows[1]; row++)
            if (!scan_entry(in, matrix, row, column))
                return false;
    return true;
}

static bool has_size(struct scanner *in, const struct matrix *matrix, int64_t rows, int64_t columns)
{
    return (rows == (int64_t)matrix->rows && columns == (int64_t)matrix->columns) ||
           FAIL(in->failure,
                "the sizes disagree: it is %" PRId64 " by %" PRId64 " here, and %zu by %zu above",
                rows, columns, matrix->rows, matrix->columns);
}

static bool scan_dense(struct scanner *in, struct matrix *matrix)
{
    int64_t size[2] = {0};
    return scan(in, "# #", size) && has_size(in, matrix, size[0], size[1]) &&
           scan_block(in, matrix, (int64_t[]){0, size[0]}, (int64_t[]){0, size[1]});
}

static bool could_hold(struct scanner *in, size_t count)
{
    return text_could_hold(in->file, count) ||
           FAIL(in->failure, "the file is cut short, for it is too small to hold %zu numbers",
                count);
}

/* A list comes after a 0, so that one of cumulative sizes gives ranges. The caller frees it. */
static bool scan_list(struct scanner *in, int64_t count, int64_t most, bool ascends,
                      const char *name, int64_t **list)
{
    bool good =
        could_hold(in, (size_t)count) &&
        ((*list = calloc((size_t)count + 1, sizeof **list)) || FAIL(in->failure, "out of memory"));
    for (int64_t k = 0; good && k < count; k++)
        good = scan_between(in, ascends ? (*list)[k] : 0, most, name, &(*list)[k + 1]);
    return good;
}

static bool scan_sparse_blocks(struct scanner *in, struct matrix *matrix)
{
    const int64_t rows = (int64_t)matrix->rows, columns = (int64_t)matrix->columns;
    int64_t blocks, down, across, pointers, filled, number;
    int64_t *row_ends = NULL, *column_ends = NULL, *first_block = NULL, *block_column = NULL;
    if (!scan_between(in, 0, INT32_MAX, "the count of blocks", &blocks))
        return false;
    if (blocks == 0)
        return true;
    bool good = scan_between(in, 1, rows, "the count of block rows", &down) &&
                scan_between(in, 1, columns, "the count of block columns", &across) &&
                scan_list(in, down, rows, true, "a block's last row", &row_ends) &&
                scan_list(in, across, columns, true, "a block's last column", &column_ends) &&
                has_size(in, matrix, row_ends[down], column_ends[across]) &&
                scan_between(in, 1, down + 1, "the count of row pointers", &pointers) &&
                scan_between(in, 0, blocks, "the count of filled blocks", &filled) &&
                scan_list(in, pointers, filled, true, "a row pointer", &first_block) &&
                scan_list(in, filled, across - 1, false, "a block's column", &block_column);
    for (int64_t row = 0; good && row + 1 < pointers; row++)
        for (int64_t k = first_block[row + 1]; good && k < first_block[row + 2]; k++)
            good = scan_between(in, k, k, "the block's number", &number) &&
                   scan_block(in, matrix, &row_ends[row], &column_ends[block_column[k + 1]]);
    free(row_ends);
    free(column_ends);
    free(first_block);
    free(block_column);
    return good;
}

static bool scan_triplets(struct scanner *in, struct matrix *matrix, int64_t count)
{
    bool good = true;
    for (int64_t k = 0, place[2] = {0}; good && k < count; k++)
        good = scan(in, "# # :", place) && scan_entry(in, matrix, place[0], place[1]);
    return good;
}

static bool scan_compressed(struct scanner *in, struct matrix *matrix, bool by_rows, int64_t count)
{
    if (by_rows && matrix->rows != matrix->columns)
        return FAIL(in->failure, "Siconos prints the wrong number of compressed rows for a matrix "
                                 "that is not square; store it as triplets or by columns");
    int64_t next = 0;
    for (int64_t outer = 0; outer < (int64_t)matrix->columns; outer++) {
        int64_t heading[3] = {0}, inner;
        if (!scan(in, by_rows ? "row # : locations # to #" : "col # : locations # to #", heading))
            return false;
        if (heading[0] != outer || heading[1] != next || heading[2] < next - 1 ||
            heading[2] >= count)
            return FAIL(in->failure,
                        "expected number %" PRId64 ", with locations from %" PRId64
                        " and below %" PRId64,
                        outer, next, count);
        for (; next <= heading[2]; next++)
            if (!scan(in, "# :", &inner) ||
                !scan_entry(in, matrix, by_rows ? outer : inner, by_rows ? inner : outer))
                return false;
    }
    return next == count ||
           FAIL(in->failure,
                "the sizes disagree: nnz is %" PRId64 ", and it has %" PRId64 " entries", count,
                next);
}

/* As CSparse prints it, after a line for the form and one for CSparse's version. */
static bool scan_sparse(struct scanner *in, struct matrix *matrix)
{
    int64_t form, size[4] = {0};
    if (!scan(in, "#", &form) || !need_word(in))
        return false;
    pass_line(in);
    const bool has_triplets = pass_word(in, "triplet:"), by_rows = pass_word(in, "csr:");
    if (!scan(in, "#-by-#, nzmax: # nnz:", size) || !has_size(in, matrix, size[0], size[1]) ||
        !scan_between(in, 0, INT32_MAX, "nnz", &size[3]))
        return false;
    pass_line(in);
    return has_triplets ? scan_triplets(in, matrix, size[3])
                        : scan_compressed(in, matrix, by_rows, size[3]);
}

static bool scan_matrix_size(struct scanner *in, struct matrix *matrix, int64_t *storage)
{
    int64_t size[2] = {0};
    return scan_between(in, DENSE, SPARSE, "the type of storage", storage) &&
           scan(in, "# #", size) && matrix_set_size(matrix, size[0], size[1], in->failure);
}

static bool scan_entries(struct scanner *in, struct matrix *matrix, int64_t storage)
{
    return storage == DENSE           ? scan_dense(in, matrix)
           : storage == SPARSE_BLOCKS ? scan_sparse_blocks(in, matrix)
                                      : scan_sparse(in, matrix);
}

static bool scan_vector(struct scanner *in, struct global_problem *problem, size_t vector)
{
    const size_t length = vector_length(problem, vector);
    in->part = vector_names[vector];
    bool good =
        could_hold(in, length) && vector_create(&problem->vector[vector], length, in->failure);
    for (size_t k = 0; good && k < length; k++) {
        double value;
        good = scan_real(in, &value) && vector_put(problem, vector, k, value, in->failure);
    }
    return good;
}

/* Nothing in a file names its kind. A local one has W, of that size, and then no second matrix. */
static bool is_local(struct scanner *in, const struct global_problem *problem, int64_t dimension)
{
    int64_t header[HEADER_LINES] = {0};
    const char *next = text_look_ahead(in->file, 256);
    in->at = "\n";
    return problem->m.rows == (size_t)dimension * problem->contacts &&
           !(peek_wholes(next, header + STORAGE, HEADER_LINES - STORAGE) &&
             header[ROWS] == (int64_t)problem->m.rows);
}

static bool scan_header(struct scanner *in, struct global_problem *problem,
                        int64_t header[HEADER_LINES])
{
    return scan(in, "# #", header) &&
           problem_set_contacts(problem, header[CONTACTS], in->failure) &&
           scan_matrix_size(in, &problem->m, &header[STORAGE]);
}

/* A vector is one line, which in a large problem is too long for the window. */
static bool make_room_for_lines(struct scanner *in, struct global_problem *problem,
                                int64_t header[HEADER_LINES])
{
    const size_t longest = problem->m.rows + (size_t)header[DIMENSION] * problem->contacts;
    const char *path = in->file->path;
    if (in->file->keep || longest < MOST_LINE_BYTES / PRINTED_REAL_BYTES)
        return true;
    text_close(in->file);
    in->at = "\n";
    return text_open_whole(in->file, path, in->failure) && scan_header(in, problem, header);
}

/* Older files end with a whole number, which Siconos passes over. With rolling, a second list of
 * coefficients follows. */
static bool scan_ending(struct scanner *in, struct problem_kind *kind)
{
    int64_t unused;
    if (find_word(in) && peek_wholes(in->at, &unused, 1))
        pass_line(in);
    if (!find_word(in))
        return true;
    kind->has_rolling = kind->dimension > 2;
    return kind->has_rolling || refuse_word(in, "the end of the file");
}

static bool scan_problem(struct scanner *in, struct global_problem *problem,
                         struct problem_kind *kind)
{
    int64_t header[HEADER_LINES] = {0};
    if (!scan_header(in, problem, header) || !make_room_for_lines(in, problem, header))
        return false;
    kind->dimension = header[DIMENSION];
    kind->has_rolling = kind->dimension == 5;
    in->part = "the first matrix";
    if (!scan_entries(in, &problem->m, header[STORAGE]))
        return false;
    kind->is_local = is_local(in, problem, kind->dimension);
    if (kind->is_local)
        return true;
    in->part = "H";
    bool good = scan_matrix_size(in, &problem->h, &header[STORAGE]) &&
                problem_sizes_agree(problem, kind->dimension, in->failure) &&
                scan_entries(in, &problem->h, header[STORAGE]);
    for (size_t k = 0; good && k < PROBLEM_VECTORS; k++)
        good = scan_vector(in, problem, k);
    return good && scan_ending(in, kind);
}

bool read_siconos_text(struct global_problem *problem, struct text_file *file,
                       struct failure *failure)
{
    struct failure cause;
    struct scanner in = {file, "\n", "the header", &cause};
    struct problem_kind kind = {.dimension = 0};
    const char *path = file->path;
    const bool good = scan_problem(&in, problem, &kind);
    if (file->source && !text_check(file, failure))
        return false;
    if (!good)
        return FAIL(failure, "%s:%zu: in %s of a Siconos problem: %s", path, file->line - 1,
                    in.part, cause.text);
    return problem_set_kind(problem, kind, &cause) || FAIL(failure, "%s: %s", path, cause.text);
}

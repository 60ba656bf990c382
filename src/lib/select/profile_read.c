/* The text of a profile. Nothing here depends on the caller's locale. */
#include "profile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE_BYTES = 1024, MOST_FILE_BYTES = 16 << 20 };
static const char blanks[] = " \t";

static bool read_number(const char *text, size_t least, size_t most, size_t *value)
{
    const size_t digits = strspn(text, "0123456789");
    *value = 0;
    for (size_t k = 0; k < digits && *value <= most; k++)
        *value = *value * 10 + (size_t)(text[k] - '0');
    return digits > 0 && !text[digits] && *value >= least && *value <= most;
}

static bool read_int(const char *text, size_t least, size_t most, int *value)
{
    size_t number;
    const bool good = read_number(text, least, most, &number);
    *value = good ? (int)number : 0;
    return good;
}

static bool read_name(const char *text, char *name, size_t size)
{
    return *text && (size_t)snprintf(name, size, "%s", text) < size;
}

/* Stored profiles may mark a 3D row here, in place of its key. */
static bool read_processor(const char *text, struct profile_key *key)
{
    static const char mark[] = "3D on ";
    if (strncmp(text, mark, strlen(mark)) == 0) {
        key->dimensions = 3;
        text += strlen(mark);
    }
    return read_name(text, key->processor, sizeof key->processor);
}

const char *const work_names[WORKS] = {"network", "pairs", "step"};

enum key {
    WORK,
    CONTACTS,
    KERNEL,
    SCHEDULE,
    THREADS,
    PLACEMENT,
    TILE,
    CORES,
    PROCESSOR,
    DIMENSIONS,
    KEYS
};

static const char *const key_names[KEYS] = {"work",      "contacts",  "kernel", "schedule",
                                            "threads",   "placement", "tile",   "cores",
                                            "processor", "dimensions"};

static bool read_value(enum key key, const char *text, struct profile_row *row)
{
    switch (key) {
    case WORK:
        while (row->key.work < WORKS && strcmp(text, work_names[row->key.work]) != 0)
            row->key.work++;
        return row->key.work < WORKS;
    case CONTACTS:
        return read_number(text, 1, SIZE_MAX / 16, &row->key.contacts);
    case KERNEL:
        return read_name(text, row->kernel, sizeof row->kernel);
    case SCHEDULE:
        return read_name(text, row->schedule, sizeof row->schedule);
    case THREADS:
        return read_int(text, 1, CAROM_MAX_THREADS, &row->threads);
    case PLACEMENT:
        return placement_named(text, &row->placement);
    case TILE:
        return read_int(text, 0, CAROM_MAX_ROWS, &row->tile);
    case CORES:
        return read_int(text, 1, CAROM_MAX_THREADS, &row->key.cores);
    case DIMENSIONS:
        return read_number(text, 2, 3, &row->key.dimensions);
    default:
        return read_processor(text, &row->key);
    }
}

struct reader {
    const char *path;
    size_t line;
    bool has_version;
    struct error *error;
};

#define DAMAGED(reader, format, ...)                                                               \
    error_set((reader)->error, CAROM_BAD_FILE, NOWHERE, "%.200s:%zu: " format, (reader)->path,     \
              (reader)->line, __VA_ARGS__)

/* The processor comes last and takes the rest of the line, so a row that was cut short either
 * lacks a key or names no processor that exists. */
static carom_status read_row(const struct reader *reader, char *text, struct profile_row *row)
{
    unsigned seen = 0;
    while (*text) {
        char *value = text + strcspn(text, "= \t");
        if (*value != '=')
            return DAMAGED(reader, "%s", "a row is made of key=value, with blanks between");
        *value++ = '\0';
        enum key key = 0;
        while (key < KEYS && strcmp(text, key_names[key]) != 0)
            key++;
        text = value + (key == PROCESSOR ? strlen(value) : strcspn(value, blanks));
        if (*text)
            *text++ = '\0';
        text += strspn(text, blanks);
        if (key < KEYS && ((seen >> key & 1) || !read_value(key, value, row)))
            return DAMAGED(reader, "%s is %s", key_names[key],
                           seen >> key & 1 ? "given twice" : "out of range, or misspelt");
        seen |= 1u << key;
    }
    for (enum key key = 0; key <= PROCESSOR; key++)
        if (!(seen >> key & 1))
            return DAMAGED(reader, "the row has no %s", key_names[key]);
    return CAROM_OK;
}

static carom_status read_version(struct reader *reader, const char *text)
{
    size_t version;
    if (!read_number(text + strspn(text, blanks), 1, 1000000, &version))
        return DAMAGED(reader, "%s must be followed by a version", PROFILE_MAGIC);
    if (version > PROFILE_FORMAT_VERSION)
        return DAMAGED(reader, "format version %zu is newer than this release reads", version);
    reader->has_version = true;
    return CAROM_OK;
}

static carom_status read_line(struct reader *reader, char *line, size_t length,
                              profile_visitor *visit, void *context)
{
    while (length > 0 && strchr(" \t\r", line[length - 1]))
        length--;
    line[length] = '\0';
    /* Files that were joined with cat may have a byte-order mark on any line. */
    line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const char *text = line + strspn(line, blanks);
    const bool is_version = strncmp(text, PROFILE_MAGIC, strlen(PROFILE_MAGIC)) == 0;
    const bool is_row = !is_version && *text && *text != '#';
    if (is_row && !reader->has_version)
        return DAMAGED(reader, "this is not a profile, which starts with \"%s\"", PROFILE_MAGIC);

    struct profile_row row = {.key.dimensions = 2};
    char copy[LINE_BYTES];
    snprintf(copy, sizeof copy, "%s", text);
    const carom_status status = is_version ? read_version(reader, text + strlen(PROFILE_MAGIC))
                                : is_row   ? read_row(reader, copy, &row)
                                           : CAROM_OK;
    if (status == CAROM_OK)
        visit(context, reader->line, line, is_row ? &row : NULL);
    return status;
}

static carom_status read_lines(struct reader *reader, FILE *file, profile_visitor *visit,
                               void *context)
{
    char line[LINE_BYTES];
    size_t length = 0;
    carom_status status = CAROM_OK;
    for (int byte = 0; status == CAROM_OK && byte != EOF;) {
        byte = getc(file);
        if (byte == '\n' || (byte == EOF && length > 0)) {
            status = read_line(reader, line, length, visit, context);
            reader->line++;
            length = 0;
        } else if (byte == 0 || length == LINE_BYTES - 1) {
            status = DAMAGED(reader, "this is not a line of text under %d bytes", LINE_BYTES);
        } else {
            line[length++] = (char)byte;
        }
    }
    if (status == CAROM_OK && (ferror(file) || !reader->has_version))
        status = DAMAGED(reader, "%s", ferror(file) ? "reading failed" : "the profile is empty");
    return status;
}

carom_status profile_read(const char *path, profile_visitor *visit, void *context,
                          struct error *error)
{
    /* Without O_NONBLOCK, a pipe with no writer would hang the caller. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;
    struct reader reader = {.path = path, .line = 1, .error = error};
    struct stat about;
    carom_status status;
    if (!file || fstat(descriptor, &about) != 0)
        status = error_from_system(error, "cannot read", path, errno);
    else if (!S_ISREG(about.st_mode) || about.st_size > MOST_FILE_BYTES)
        status = error_set(error, CAROM_BAD_FILE, NOWHERE,
                           "%.200s: a profile is a plain file of at most 16 MiB", path);
    else
        status = read_lines(&reader, file, visit, context);
    if (file)
        fclose(file);
    else if (descriptor >= 0)
        close(descriptor);
    return status;
}

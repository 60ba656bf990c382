#include "text_file.h"

#include "suite/util/free_memory.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <zlib.h>

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifndef TEXT_BLOCK /* the fuzzers make it small, so that short inputs cross many */
#define TEXT_BLOCK (1 << 18)
#endif

struct text_source {
    gzFile stream;
    size_t file_bytes; /* 0 for a pipe */
    iconv_t from_utf16;
    bool is_utf16, started, ended, after_return, dropped, failed;
    struct failure fault;

    /* Whole lines, then the start of the next, whose first byte is held while a NUL stands there.
     */
    char *window, held;
    size_t whole, size, room;

    size_t undecoded; /* bytes at the start of `raw`: half of a character */
    char raw[TEXT_BLOCK + 4];
};

#define STOP(source, ...)                                                                          \
    ((source)->failed = (source)->ended = true, FAIL(&(source)->fault, __VA_ARGS__))

static bool starts_with(const char *bytes, size_t count, const char *mark)
{
    return count >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

/* Learns the encoding from the first block, and passes over its mark. */
static bool start(const struct text_file *file, char **bytes, size_t *count)
{
    static const char *const foreign[][2] = {
        {"\x89HDF\r\n", "HDF5 cannot be read through gzip or a pipe; give the file itself"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or use gzip"},
        {"\3757zXZ", "it is compressed with xz; unpack it, or use gzip"},
        {"BZh91AY", "it is compressed with bzip2; unpack it, or use gzip"},
        {"PK\3\4", "it is a zip archive or a workbook; unpack it, or save the table as CSV"}};
    struct text_source *source = file->source;
    source->started = true;
    for (size_t k = 0; k < COUNT_OF(foreign); k++)
        if (starts_with(*bytes, *count, foreign[k][0]))
            return STOP(source, "%s: %s", file->path, foreign[k][1]);
    const bool little = starts_with(*bytes, *count, "\xff\xfe");
    size_t mark = starts_with(*bytes, *count, "\xef\xbb\xbf") ? 3 : 0;
    if (little || starts_with(*bytes, *count, "\xfe\xff")) {
        mark = 2;
        if (!source->is_utf16)
            source->from_utf16 = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
        source->is_utf16 = (intptr_t)source->from_utf16 != -1;
        if (!source->is_utf16)
            return STOP(source, "%s: cannot read UTF-16 here; save it as UTF-8", file->path);
    }
    *bytes += mark;
    *count -= mark;
    return true;
}

/* For one more block, which UTF-8 can make half as long again. */
static bool make_room(struct text_file *file)
{
    struct text_source *source = file->source;
    const size_t block = 2 * sizeof source->raw;
    size_t passed = (size_t)(file->cursor - source->window);
    if (source->size + block > source->room && !file->keep && passed > 0) {
        memmove(source->window, file->cursor, source->size - passed);
        source->size -= passed;
        source->whole -= passed;
        source->dropped = true;
        passed = 0;
    }
    bool good = true;
    if (source->size + block > source->room) {
        const size_t room = source->size + source->size / 2 + 2 * block;
        char *grown = NULL;
        if (!free_memory_allows((double)(room - source->room), file->path, &source->fault))
            good =
                STOP(source, "%s; a pipe is held in memory, and a file is not", source->fault.text);
        else if (!(grown = realloc(source->window, room)))
            good = STOP(source, "%s: out of memory", file->path);
        source->window = grown ? grown : source->window;
        source->room = grown ? room : source->room;
    }
    file->cursor = source->window + passed;
    return good;
}

/* Returns how many bytes it put after the window's end. */
static size_t decode_block(struct text_file *file)
{
    struct text_source *source = file->source;
    char *in = source->raw, *const first = source->window + source->size, *out = first;
    int code, got = gzread(source->stream, source->raw + source->undecoded, TEXT_BLOCK);
    const int cause = errno;
    gzerror(source->stream, &code);
    if (got < 0 || (code != Z_OK && code != Z_BUF_ERROR))
        return STOP(source, "%s: %s", file->path,
                    code == Z_ERRNO       ? strerror(cause)
                    : code == Z_MEM_ERROR ? "out of memory"
                                          : "the gzip data is damaged");
    source->ended = got < TEXT_BLOCK;
    file->cut = source->ended && code == Z_BUF_ERROR;
    size_t count = source->undecoded + (size_t)got, room = source->room - source->size - 2;
    if (!source->started && !start(file, &in, &count))
        return 0;
    if (!source->is_utf16) {
        memcpy(out, in, count);
        return count;
    }
    if (iconv(source->from_utf16, &in, &count, &out, &room) == (size_t)-1 &&
        (errno != EINVAL || source->ended))
        return STOP(source, "%s: cannot read it as UTF-16; save it as UTF-8", file->path);
    memmove(source->raw, in, source->undecoded = count);
    return (size_t)(out - first);
}

static size_t unify_line_ends(struct text_source *source, char *text, size_t count)
{
    if (!source->after_return && !memchr(text, '\r', count))
        return count;
    size_t kept = 0;
    for (size_t k = 0; k < count; k++) {
        const char c = text[k];
        if (c != '\n' || !source->after_return)
            text[kept++] = (char)(c == '\r' ? '\n' : c);
        source->after_return = c == '\r';
    }
    return kept;
}

static void add_block(struct text_file *file)
{
    struct text_source *source = file->source;
    char *fresh = source->window + source->size;
    const size_t count = unify_line_ends(source, fresh, decode_block(file));
    if (memchr(fresh, '\0', count)) {
        (void)STOP(source, "%s: this is not a text file or HDF5; save a table as CSV", file->path);
        return;
    }
    const char *last = memrchr(fresh, '\n', count);
    source->size += count;
    source->whole = last ? (size_t)(last + 1 - source->window) : source->whole;
    if (source->size - source->whole > MOST_LINE_BYTES) {
        size_t line = file->line;
        for (const char *c = file->cursor; c < source->window + source->whole; c++)
            line += *c == '\n';
        (void)STOP(source, "%s:%zu: the line is longer than 1 MiB", file->path, line);
    }
    if (!source->ended || source->failed || file->cut)
        return;
    /* DOS's end-of-file mark. */
    source->size -= source->size > source->whole && source->window[source->size - 1] == '\x1a';
    file->unended = source->size > source->whole;
    if (file->unended)
        source->window[source->size++] = '\n';
    source->whole = source->size;
}

const char *text_look_ahead(struct text_file *file, size_t bytes)
{
    struct text_source *source = file->source;
    while (!source->ended && (size_t)(source->window + source->whole - file->cursor) < bytes) {
        if (source->file_bytes > TEXT_BLOCK)
            progress_show(file->doing, source->started ? (size_t)gzoffset(source->stream) : 0,
                          source->file_bytes);
        source->window[source->whole] = source->held;
        if (make_room(file))
            add_block(file);
        if (source->size > source->whole)
            source->held = source->window[source->whole];
        source->window[source->whole] = '\0';
    }
    return file->cursor;
}

const char *after_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

const char *text_next_line(struct text_file *file)
{
    const char *line = text_look_ahead(file, 1);
    if (!*line)
        return NULL;
    file->cursor = after_line(line);
    file->line++;
    return line;
}

bool text_open(struct text_file *file, const char *path, struct failure *failure)
{
    struct stat status;
    *file = (struct text_file){.path = path, .line = 1, .doing = "scanning"};
    struct text_source *source = file->source = calloc(1, sizeof *source);
    if (!source || !(file->cursor = source->window = calloc(source->room = 1, 1)))
        return FAIL(failure, "%s: out of memory", path);
    if (stat(path, &status) != 0 || !(source->stream = gzopen(path, "rbe")))
        return FAIL(failure, "%s: %s", path, strerror(errno));
    gzbuffer(source->stream, 1 << 16);
    file->keep = !S_ISREG(status.st_mode);
    source->file_bytes = file->keep ? 0 : (size_t)status.st_size;
    return *text_look_ahead(file, 4 * TEXT_BLOCK) ||
           (text_is_sound(file, failure) && FAIL(failure, "%s: the file is empty", path));
}

void text_close(struct text_file *file)
{
    struct text_source *source = file->source;
    if (!source)
        return;
    if (source->stream)
        gzclose(source->stream);
    if (source->is_utf16)
        iconv_close(source->from_utf16);
    free(source->window);
    free(source);
    file->source = NULL;
}

bool text_rewind(struct text_file *file, struct failure *failure)
{
    struct text_source *source = file->source;
    file->cursor = source->window;
    file->line = 1;
    file->doing = "reading";
    if (!source->dropped)
        return true;
    source->whole = source->size = source->undecoded = 0;
    source->window[0] = '\0';
    source->started = source->ended = source->after_return = source->dropped = false;
    file->cut = file->unended = false;
    return gzrewind(source->stream) == 0 || FAIL(failure, "%s: %s", file->path, strerror(errno));
}

bool text_is_sound(const struct text_file *file, struct failure *failure)
{
    if (file->source->failed)
        *failure = file->source->fault;
    return !file->source->failed &&
           (!file->cut || FAIL(failure, "%s: the gzip data is cut short", file->path));
}

bool text_could_hold(const struct text_file *file, size_t lines)
{
    const size_t bytes = file->source->file_bytes, best_deflation = 1032;
    return bytes == 0 || lines / (gzdirect(file->source->stream) ? 1 : best_deflation) <= bytes / 2;
}

#include "text_file.h"

#include "suite/util/free_memory.h"
#include "suite/util/progress.h"

#include <unicode/ucnv.h>
#include <zlib.h>

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The most that a block can grow to as UTF-8. */
enum { DECODED_BLOCK = 4 * TEXT_BLOCK + 16, PIVOT_UNITS = 1024 };

struct text_source {
    gzFile stream;
    size_t file_bytes;     /* 0 for a pipe */
    UConverter *from, *to; /* `from` is null where bytes pass as they are */
    UChar pivot[PIVOT_UNITS], *pivot_read, *pivot_written;
    bool is_whole, started, ended, after_return, dropped, failed;
    struct failure fault;

    /* Whole lines, then the start of the next, whose first byte is held while a NUL stands there.
     */
    char *window, held;
    size_t whole, size, room;

    bool is_marked;
    size_t mark, cursor_past_mark, marked_line;

    char raw[TEXT_BLOCK];
};

#define STOP(source, ...)                                                                          \
    ((source)->failed = (source)->ended = true, FAIL(&(source)->fault, __VA_ARGS__))

static bool make_room(struct text_file *file)
{
    struct text_source *source = file->source;
    const size_t block = DECODED_BLOCK + sizeof "\n";
    size_t passed = (size_t)(file->cursor - source->window);
    const size_t spent = source->is_marked ? source->mark : passed;
    if (source->size + block > source->room && !file->keep && spent > 0) {
        memmove(source->window, source->window + spent, source->size - spent);
        source->size -= spent;
        source->whole -= spent;
        source->dropped = true;
        source->mark = 0;
        passed -= spent;
    }
    bool good = true;
    if (source->size + block > source->room) {
        const size_t room = source->size + source->size / 2 + 2 * block;
        char *grown = NULL;
        if (!free_memory_allows((double)(room - source->room), file->path, &source->fault))
            good = STOP(source, "%s%s", source->fault.text,
                        source->is_whole || !file->keep
                            ? ""
                            : "; a pipe is held in memory, and a file is not");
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
    int code, got = gzread(source->stream, source->raw, TEXT_BLOCK);
    const int cause = errno;
    gzerror(source->stream, &code);
    if (got < 0 || (code != Z_OK && code != Z_BUF_ERROR))
        return STOP(source, "%s: %s", file->path,
                    code == Z_ERRNO       ? strerror(cause)
                    : code == Z_MEM_ERROR ? "out of memory"
                                          : "the gzip data is damaged");
    source->ended = got < TEXT_BLOCK;
    file->truncated = source->ended && code == Z_BUF_ERROR;
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    if (!source->started) {
        const char *encoding = ucnv_detectUnicodeSignature(source->raw, got, &mark, &status);
        ucnv_close(source->from);
        source->from =
            encoding || source->is_whole ? ucnv_open(encoding ? encoding : "UTF-8", &status) : NULL;
    }
    const char *in = source->raw + mark;
    char *const first = source->window + source->size, *out = first;
    if (source->from)
        ucnv_convertEx(source->to, source->from, &out, first + DECODED_BLOCK, &in,
                       source->raw + got, source->pivot, &source->pivot_read,
                       &source->pivot_written, source->pivot + PIVOT_UNITS, !source->started,
                       source->ended, &status);
    else
        out = mempcpy(out, in, (size_t)got);
    source->started = true;
    return U_SUCCESS(status) ? (size_t)(out - first)
                             : STOP(source, "%s: %s", file->path, u_errorName(status));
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
        (void)STOP(source,
                   "%s: this is not a text file; unpack any archive but gzip, save a workbook's "
                   "table as CSV, and give HDF5 without gzip or a pipe",
                   file->path);
        return;
    }
    const char *last = memrchr(fresh, '\n', count);
    source->size += count;
    source->whole = last ? (size_t)(last + 1 - source->window) : source->whole;
    if (!source->is_whole && source->size - source->whole > MOST_LINE_BYTES) {
        size_t line = file->line;
        for (const char *c = file->cursor; c < source->window + source->whole; c++)
            line += *c == '\n';
        (void)STOP(source, "%s:%zu: the line is longer than 1 MiB", file->path, line);
    }
    if (!source->ended || source->failed || file->truncated)
        return;
    /* DOS's end-of-file mark. */
    source->size -= source->size > source->whole && source->window[source->size - 1] == '\x1a';
    file->lacks_last_newline = source->size > source->whole;
    if (file->lacks_last_newline)
        source->window[source->size++] = '\n';
    source->whole = source->size;
}

const char *text_look_ahead(struct text_file *file, size_t bytes)
{
    struct text_source *source = file->source;
    while (!source->ended && (size_t)(source->window + source->whole - file->cursor) < bytes) {
        if (source->file_bytes > TEXT_BLOCK && !source->is_whole)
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

static bool open_source(struct text_file *file, const char *path, bool is_whole,
                        struct failure *failure)
{
    struct stat status;
    *file = (struct text_file){.path = path, .line = 1, .doing = "scanning"};
    struct text_source *source = file->source = calloc(1, sizeof *source);
    if (!source || !(file->cursor = source->window = calloc(source->room = 1, 1)) ||
        !(source->to = ucnv_open("UTF-8", &(UErrorCode){U_ZERO_ERROR})))
        return FAIL(failure, "%s: out of memory", path);
    if (stat(path, &status) != 0 || !(source->stream = gzopen(path, "rbe")))
        return FAIL(failure, "%s: %s", path, strerror(errno));
    gzbuffer(source->stream, 1 << 16);
    source->is_whole = is_whole;
    source->pivot_read = source->pivot_written = source->pivot;
    file->keep = !S_ISREG(status.st_mode);
    source->file_bytes = file->keep ? 0 : (size_t)status.st_size;
    return *text_look_ahead(file, is_whole ? SIZE_MAX : TEXT_LOOK_AHEAD) ||
           (text_check(file, failure) && FAIL(failure, "%s: the file is empty", path));
}

bool text_open(struct text_file *file, const char *path, struct failure *failure)
{
    return open_source(file, path, false, failure);
}

bool text_open_whole(struct text_file *file, const char *path, struct failure *failure)
{
    return open_source(file, path, true, failure) && text_check(file, failure);
}

void text_close(struct text_file *file)
{
    struct text_source *source = file->source;
    if (!source)
        return;
    if (source->stream)
        gzclose(source->stream);
    ucnv_close(source->from);
    ucnv_close(source->to);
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
    source->whole = source->size = 0;
    source->window[0] = '\0';
    source->started = source->ended = source->after_return = source->dropped = false;
    file->truncated = file->lacks_last_newline = false;
    return gzrewind(source->stream) == 0 || FAIL(failure, "%s: %s", file->path, strerror(errno));
}

void text_mark(struct text_file *file, const char *line)
{
    struct text_source *source = file->source;
    source->is_marked = true;
    source->mark = (size_t)(line - source->window);
    source->cursor_past_mark = (size_t)(file->cursor - line);
    source->marked_line = file->line;
}

const char *text_return_to_mark(struct text_file *file)
{
    struct text_source *source = file->source;
    source->is_marked = false;
    file->cursor = source->window + source->mark + source->cursor_past_mark;
    file->line = source->marked_line;
    return source->window + source->mark;
}

bool text_check(const struct text_file *file, struct failure *failure)
{
    if (file->source->failed)
        *failure = file->source->fault;
    return !file->source->failed &&
           (!file->truncated || FAIL(failure, "%s: the gzip data is cut short", file->path));
}

bool text_could_hold(const struct text_file *file, size_t lines)
{
    const size_t bytes = file->source->file_bytes, best_deflation = 1032;
    return bytes == 0 || lines / (gzdirect(file->source->stream) ? 1 : best_deflation) <= bytes / 2;
}

#include "text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_utf16(const struct text_file *file)
{
    return file->size >= 2 &&
           (memcmp(file->text, "\xff\xfe", 2) == 0 || memcmp(file->text, "\xfe\xff", 2) == 0);
}

/* Leaves room for two more bytes. It stops at the first block that is not text. */
static bool read_all(struct text_file *file, FILE *stream, const char *path,
                     struct failure *failure)
{
    for (size_t room = 1 << 16;; room *= 2) {
        char *grown = realloc(file->text, room + 2);
        if (!grown)
            return FAIL(failure, "%s: out of memory after reading %zu bytes", path, file->size);
        file->text = grown;
        size_t start = file->size;
        file->size += fread(file->text + start, 1, room - start, stream);
        if (ferror(stream))
            return FAIL(failure, "%s: %s", path, strerror(errno));
        if (!is_utf16(file) && memchr(file->text + start, '\0', file->size - start))
            return FAIL(failure, "%s: this is not a text file; save the table as CSV", path);
        if (file->size < room)
            return true;
    }
}

static bool convert_from_utf16(struct text_file *file, const char *path, struct failure *failure)
{
    size_t room = file->size / 2 * 3, in_left = file->size, out_left = room;
    char *converted = malloc(room + 2), *in = file->text, *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    bool good = converted && opened &&
                iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1 &&
                !memchr(converted, '\0', room - out_left);
    if (opened)
        iconv_close(converter);
    free(file->text);
    *file = (struct text_file){converted, room - out_left};
    return good || FAIL(failure, "%s: cannot read it as UTF-16; save it as UTF-8", path);
}

static void normalise(struct text_file *file)
{
    char *text = file->text;
    size_t from = file->size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, to = 0;
    if (file->size > from && text[file->size - 1] == '\x1a') /* DOS's end-of-file mark */
        file->size--;
    text[file->size] = '\0';
    for (; from < file->size; from++) {
        if (text[from] != '\r')
            text[to++] = text[from];
        else if (text[from + 1] != '\n')
            text[to++] = '\n';
    }
    if (to > 0 && text[to - 1] != '\n')
        text[to++] = '\n';
    text[to] = '\0';
    file->size = to;
}

bool text_file_read(struct text_file *file, const char *path, struct failure *failure)
{
    *file = (struct text_file){NULL, 0};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return FAIL(failure, "%s: %s", path, strerror(errno));
    bool good = read_all(file, stream, path, failure);
    fclose(stream);
    good = good && (!is_utf16(file) || convert_from_utf16(file, path, failure));
    if (good)
        normalise(file);
    return good;
}

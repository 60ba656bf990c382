/* A whole text file in memory: UTF-8, with no byte-order mark, and every line ended by '\n'. */
#ifndef CAROM_IO_TEXT_FILE_H
#define CAROM_IO_TEXT_FILE_H

#include "base/failure.h"

#include <stddef.h>

struct text_file {
    char *text; /* also ended by a NUL; free it whether or not reading succeeds */
    size_t size;
};

bool text_file_read(struct text_file *file, const char *path, struct failure *failure);

#endif

#include "user_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool text_buffer_add(struct text_buffer *buffer, const char *bytes, size_t count)
{
    if (buffer->size + count >= buffer->room) {
        const size_t room = buffer->size + buffer->size / 2 + count + 64;
        char *grown = realloc(buffer->text, room);
        if (!grown)
            return false;
        buffer->text = grown;
        buffer->room = room;
    }
    memcpy(buffer->text + buffer->size, bytes, count);
    buffer->size += count;
    return true;
}

bool user_data_add_column(struct user_data *data, const char *name, const char *unit,
                          enum cell_type type, size_t rows)
{
    struct user_column *grown = realloc(data->columns, (data->column_count + 1) * sizeof *grown);
    if (!grown)
        return false;
    data->columns = grown;
    struct user_column *column = &grown[data->column_count++];
    *column = (struct user_column){
        .name = strdup(name), .type = type, .start = calloc(rows + 1, sizeof(size_t))};
    snprintf(column->unit, sizeof column->unit, "%s", unit);
    return column->name && column->start;
}

bool user_column_add_cell(struct user_column *column, size_t row, const char *text)
{
    column->start[row] = column->cells.size;
    return text_buffer_add(&column->cells, text, strlen(text) + 1);
}

bool user_data_came_from(const struct user_data *data, const char *path)
{
    struct stat status;
    return data->inode && stat(path, &status) == 0 && status.st_dev == data->device &&
           status.st_ino == data->inode;
}

void user_data_release(struct user_data *data)
{
    for (size_t k = 0; k < data->column_count; k++) {
        free(data->columns[k].name);
        free(data->columns[k].cells.text);
        free(data->columns[k].start);
    }
    free(data->columns);
    free(data->a);
    free(data->b);
    free(data->comments.text);
}

#include "rows.h"

struct set_columns set_columns_of(const struct set *set)
{
    struct set_columns columns = {.id_numbers = set->id_number, .colours = set->colour};
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        columns.shape |= set->shape[k] ? COLUMN(k) : 0;
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        columns.body |= reals_present(set->body[k]) ? COLUMN(k) : 0;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        columns.contact |= reals_present(set->contact[k]) ? COLUMN(k) : 0;
    return columns;
}

static bool copy_path(struct origin *origin, const struct origin *model)
{
    return !model->path || (origin->path = strdup(model->path));
}

bool set_begin_like(struct set *set, const struct set *model)
{
    *set = (struct set){.precision = model->precision,
                        .space = model->space,
                        .outline = model->outline,
                        .box = model->box,
                        .capture = model->capture,
                        .kick_time = model->kick_time,
                        .has_units_in_headings = model->has_units_in_headings};
    memcpy(set->label, model->label, sizeof set->label);
    memcpy(set->suffix, model->suffix, sizeof set->suffix);
    memcpy(set->units, model->units, sizeof set->units);
    return copy_path(&set->body_origin, &model->body_origin) &&
           copy_path(&set->contact_origin, &model->contact_origin);
}

bool set_make_rows(struct set *set, size_t part, size_t rows, struct set_columns columns)
{
    if (part == PART_BODIES) {
        set->bodies = rows;
        return set_reserve_bodies(set, rows, columns.shape, columns.body) &&
               (!columns.id_numbers || set_reserve_id_numbers(set));
    }
    set->contacts = rows;
    return set_reserve_contacts(set, rows, columns.contact) &&
           (!columns.colours || set_reserve_colours(set));
}

void set_drop_shapes(struct set *set)
{
    struct set shapes = {.bodies = 0};
    memcpy(shapes.shape, set->shape, sizeof set->shape);
    memset(set->shape, 0, sizeof set->shape);
    set_release(&shapes);
}

static void list(struct array *arrays, size_t *count, struct array array)
{
    if (array.data)
        arrays[(*count)++] = array;
}

size_t set_arrays(const struct set *set, size_t part, struct array arrays[MOST_ARRAYS])
{
    size_t count = 0;
    if (part == PART_BODIES) {
        for (size_t k = 0; k < SHAPE_COLUMNS; k++)
            list(arrays, &count, (struct array){set->shape[k], sizeof(double)});
        for (size_t k = 0; k < BODY_COLUMNS; k++)
            list(arrays, &count, array_of(set->body[k]));
        list(arrays, &count, (struct array){set->body_origin.line, sizeof(uint32_t)});
        list(arrays, &count, (struct array){set->id_number, sizeof *set->id_number});
    } else {
        for (size_t k = 0; k < CONTACT_COLUMNS; k++)
            list(arrays, &count, array_of(set->contact[k]));
        list(arrays, &count, (struct array){set->contact_origin.line, sizeof(uint32_t)});
        list(arrays, &count, (struct array){set->colour, sizeof *set->colour});
    }
    return count;
}

void pick_rows(void *into, struct array from, const uint32_t *rows, size_t count)
{
    for (size_t k = 0; k < count; k++)
        memcpy((char *)into + k * from.width, (char *)from.data + rows[k] * from.width, from.width);
}

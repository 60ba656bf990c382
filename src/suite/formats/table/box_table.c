#include "box_table.h"

#include <string.h>

static const struct key keys[BOX_COLUMNS] = {
    {KEY_NAME("x"), .quantity = QUANTITY_LENGTH},
    {KEY_NAME("y"), .quantity = QUANTITY_LENGTH},
    {KEY_NAME("lx"), .quantity = QUANTITY_LENGTH},
    {KEY_NAME("ly"), .quantity = QUANTITY_LENGTH},
    {KEY_NAME("xy"), .quantity = QUANTITY_LENGTH},
    {KEY_NAME("periodic_x"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("periodic_y"), .quantity = QUANTITY_RATIO},
};

void box_to_row(const struct box *box, double row[BOX_COLUMNS])
{
    const double values[BOX_COLUMNS] = {box->x,  box->y,           box->lx,         box->ly,
                                        box->xy, box->periodic[0], box->periodic[1]};
    memcpy(row, values, sizeof values);
}

struct table box_table(const char *path)
{
    return (struct table){.path = path, .keys = keys, .key_count = BOX_COLUMNS};
}

static bool read_row(struct table *table, struct set *set, struct failure *failure)
{
    double row[BOX_COLUMNS] = {[BOX_PERIODIC_X] = 1, [BOX_PERIODIC_Y] = 1};
    for (size_t key = 0; key < BOX_COLUMNS; key++) {
        if (table_has(table, key) && !table_finite(table, key, &row[key], failure))
            return false;
        if ((key == BOX_LX || key == BOX_LY) && row[key] < 0)
            return table_refuse(table, key, "it must be 0 or more", failure);
        if (key >= BOX_PERIODIC_X && row[key] != 0 && row[key] != 1)
            return table_refuse(table, key, "it must be 0 or 1", failure);
    }
    set->box = (struct box){.x = row[BOX_X],
                            .y = row[BOX_Y],
                            .lx = row[BOX_LX],
                            .ly = row[BOX_LY],
                            .xy = row[BOX_XY],
                            .periodic = {row[BOX_PERIODIC_X] == 1, row[BOX_PERIODIC_Y] == 1}};
    return true;
}

bool read_box_table(struct reading *reading, struct table *table, struct failure *failure)
{
    if (!table_has(table, BOX_LX) || !table_has(table, BOX_LY))
        return FAIL(failure, "%s: a box needs the columns lx and ly", table->path);
    return read_single_row(reading, table, PART_BOX, read_row, failure);
}

/* A set's box: as a table of one row, and as the options give it. */
#include "set_parts.h"

#include <float.h>

static const struct limits finite = {OF_DOUBLES, -DBL_MAX, DBL_MAX, "finite"},
                           flag = {OF_FLAGS, 0, 1, "0 or 1"};

/* clang-format off */
#define LENGTH(name) {KEY_NAME(#name), QUANTITY_LENGTH, .limits = &finite, .offset = offsetof(struct set, box.name)}
#define FLAG(name, axis) {KEY_NAME(name), QUANTITY_RATIO, .limits = &flag, .offset = offsetof(struct set, box.periodic[axis])}
#define NONE {.name = NULL}

static const struct key keys_2d[BOX_KEYS] = {
    LENGTH(x), LENGTH(y), NONE,
    LENGTH(lx), LENGTH(ly), NONE,
    LENGTH(xy), NONE, NONE,
    FLAG("periodic_x", 0), FLAG("periodic_y", 1), NONE,
    LENGTH(yx), NONE, NONE};

static const struct key keys_3d[BOX_KEYS] = {
    LENGTH(x), LENGTH(y), LENGTH(z),
    LENGTH(lx), LENGTH(ly), LENGTH(lz),
    LENGTH(xy), LENGTH(xz), LENGTH(yz),
    FLAG("periodic_x", 0), FLAG("periodic_y", 1), FLAG("periodic_z", 2),
    LENGTH(yx), LENGTH(zx), LENGTH(zy)};
/* clang-format on */

static bool has_its_columns(struct table *table)
{
    return (table_has(table, BOX_LX) && table_has(table, BOX_LY)) ||
           FAIL_TABLE(table, "a box needs the columns lx and ly");
}

static void read_box(struct table *table)
{
    struct set *set = table->reading->set;
    set->box = (struct box){.periodic = {true, true, table_has(table, BOX_LZ)},
                            .is_turned = table_mask(table, BOX_YX, COLUMNS(0, 2)) != 0};
    read_members(table, BOX_KEYS);
    for (size_t key = BOX_LX; key <= BOX_LZ && !set->box.is_turned; key++)
        if (member_of(set, &keys_3d[key]) < 0)
            table_refuse(table, key, "it must be 0 or more");
}

const struct set_part box_part = {"box", BOX_KEYS, {keys_2d, keys_3d}, read_box, has_its_columns};

void apply_box_options(struct reading *reading, const char *path)
{
    const struct read_options *options = reading->options;
    struct set *set = reading->set;
    const size_t count = options->box_count;
    const double *n = options->box;
    const struct {
        struct box box;
        bool fits;
        const char *advice, *edges;
    } given[SPACE_COUNT] = {
        {{.lx = n[0], .ly = n[1], .xy = n[2], .x = n[3], .y = n[4], .periodic = {true, true}},
         count <= 5 && !(options->has_periodic && options->periodic[2]),
         "it is 2D, but --box or --periodic is for 3D; to read it as 3D, give --dimensions 3",
         "LX,LY"},
        {{.lx = n[0],
          .ly = n[1],
          .lz = n[2],
          .xy = n[3],
          .xz = n[4],
          .yz = n[5],
          .x = n[6],
          .y = n[7],
          .z = n[8],
          .periodic = {true, true, n[2] > 0}},
         count != 5 && (count <= 2 || n[2] > 0),
         "it is 3D, so --box is LX,LY,LZ, with LZ above 0, then perhaps XY,XZ,YZ, and then perhaps "
         "X,Y,Z",
         "LX,LY,LZ"}};
    if (!given[set->space].fits)
        failure_note(&reading->fault, path, NO_LINE, "%s", given[set->space].advice);
    if (options->has_box)
        set->box = given[set->space].box;
    if (options->has_periodic)
        memcpy(set->box.periodic, options->periodic, sizeof set->box.periodic);
    for (size_t key = 0; key < BOX_KEYS; key++) /* a file of atoms has three axes, even in 2D */
        if (!box_part.keys[set->space][key].name)
            member_put(set, &keys_3d[key], 0);
    for (size_t k = 0; k < 3 && !set->box.is_turned; k++)
        if (set->box.periodic[k] && !(member_of(set, &keys_3d[BOX_LX + k]) > 0))
            failure_note(&reading->fault, path, NO_LINE, "it cannot be periodic %s; give --box %s",
                         box_is_given(&set->box) ? "in a box with an edge of 0" : "with no box",
                         given[set->space].edges);
}

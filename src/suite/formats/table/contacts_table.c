#include "contacts_table.h"

#include "dimensions.h"
#include "suite/util/text.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define CONTACT(column, kind, ...) [column] = {&contact_column_names[column], .quantity = kind, __VA_ARGS__}
#define VECTOR(x, kind) CONTACT(x, kind, ), CONTACT((x) + 1, kind, ), CONTACT((x) + 2, kind, )
#define TOTAL(index, name, kind) [KEY_STEP_IMPULSE + (index)] = {KEY_NAME(name), kind, .use = KEY_IS_CARRIED}

#define KEYS_OF_BOTH \
    CONTACT(CONTACT_NX, QUANTITY_RATIO, ), \
    CONTACT(CONTACT_NY, QUANTITY_RATIO, ), \
    CONTACT(CONTACT_RA, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RB, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RAX, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RAY, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RBX, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RBY, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_FRICTION, QUANTITY_RATIO, .other_names = "mu"), \
    CONTACT(CONTACT_RESTITUTION, QUANTITY_RATIO, .other_names = "e"), \
    CONTACT(CONTACT_TANGENTIAL_RESTITUTION, QUANTITY_RATIO, .other_names = "beta"), \
    CONTACT(CONTACT_BIAS, QUANTITY_SPEED, ), \
    CONTACT(CONTACT_JN, QUANTITY_IMPULSE, ), \
    CONTACT(CONTACT_SEPARATION, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_ROLLING_RESISTANCE, QUANTITY_LENGTH, ), \
    [KEY_A] = {KEY_NAME("a"), .quantity = QUANTITY_TEXT}, \
    [KEY_B] = {KEY_NAME("b"), .quantity = QUANTITY_TEXT}, \
    [KEY_COLOUR] = {KEY_NAME("colour"), QUANTITY_TEXT, .use = KEY_IS_CARRIED}, \
    [KEY_REGIME] = {KEY_NAME("regime"), QUANTITY_TEXT, .use = KEY_IS_CARRIED}, \
    TOTAL(0, "step_jn", QUANTITY_IMPULSE)

static const struct key keys_2d[CONTACT_KEYS] = {
    KEYS_OF_BOTH,
    CONTACT(CONTACT_JT, QUANTITY_IMPULSE, ),
    CONTACT(CONTACT_SURFACE_SPEED, QUANTITY_SPEED, ),
    CONTACT(CONTACT_JR, QUANTITY_ANGULAR_IMPULSE, ),
    TOTAL(1, "step_jt", QUANTITY_IMPULSE),
    TOTAL(2, "step_jr", QUANTITY_ANGULAR_IMPULSE),
};

static const struct key keys_3d[CONTACT_KEYS] = {
    KEYS_OF_BOTH,
    CONTACT(CONTACT_JT, QUANTITY_IMPULSE, .in_3d = "jt_x, jt_y and jt_z"),
    CONTACT(CONTACT_SURFACE_SPEED, QUANTITY_SPEED, .in_3d = "surface_vx, surface_vy and surface_vz"),
    CONTACT(CONTACT_JR, QUANTITY_ANGULAR_IMPULSE, .in_3d = "jr_x, jr_y and jr_z"),
    CONTACT(CONTACT_NZ, QUANTITY_RATIO, ),
    CONTACT(CONTACT_RAZ, QUANTITY_LENGTH, ),
    CONTACT(CONTACT_RBZ, QUANTITY_LENGTH, ),
    VECTOR(CONTACT_JT_X, QUANTITY_IMPULSE),
    VECTOR(CONTACT_SURFACE_VX, QUANTITY_SPEED),
    VECTOR(CONTACT_JR_X, QUANTITY_ANGULAR_IMPULSE),
    TOTAL(1, "step_jt_x", QUANTITY_IMPULSE),
    TOTAL(2, "step_jt_y", QUANTITY_IMPULSE),
    TOTAL(3, "step_jt_z", QUANTITY_IMPULSE),
    TOTAL(4, "step_jr_x", QUANTITY_ANGULAR_IMPULSE),
    TOTAL(5, "step_jr_y", QUANTITY_ANGULAR_IMPULSE),
    TOTAL(6, "step_jr_z", QUANTITY_ANGULAR_IMPULSE),
};
/* clang-format on */

static const unsigned radii = ROUND_COLUMNS, arms = ARM_COLUMNS;

bool check_contacts_header(const struct table *table, const struct space *space,
                           struct failure *failure)
{
    const unsigned present = table_mask(table, 0, space->contact_columns),
                   needed = NORMAL_COLUMNS | (present & arms ? arms : radii) |
                            (present & radii ? radii : 0),
                   missing = needed & space->contact_columns & ~present;
    if (!missing && table_has(table, KEY_A) && table_has(table, KEY_B))
        return true;
    const size_t key = missing                   ? (size_t)__builtin_ctz(missing)
                       : table_has(table, KEY_A) ? KEY_B
                                                 : KEY_A;
    return FAIL(failure, "%s: there is no column %s; contacts need a, b, %s", table->path,
                key_name(table, key),
                space == &space_2d ? "nx, ny, then ra, rb or rax, ray, rbx, rby"
                                   : "nx, ny, nz, then ra, rb or rax, ray, raz, rbx, rby, rbz");
}

static bool read_body_id(const struct table *table, const struct ids *ids, size_t key,
                         uint32_t *body, struct failure *failure)
{
    size_t row = ids_find(ids, table_text(table, key));
    *body = (uint32_t)row;
    if (row != SIZE_MAX)
        return true;
    char advice[100] = "no body has that id";
    if (!ids->rows)
        append(advice, sizeof advice, "; the %zu bodies are numbered from 0", ids->set->bodies);
    return table_refuse(table, key, advice, failure);
}

/* A round row in a table with arms: they run along the normal. */
static bool read_radii_as_arms(struct table *table, struct set *set, struct failure *failure)
{
    const struct space *space = set_space(set);
    const size_t row = set->contacts;
    for (size_t side = 0; side < 2; side++) {
        const enum contact_column *arm = side == 0 ? space->arm_a : space->arm_b;
        if (!table_real(table, CONTACT_RA + side, set->contact[*arm], row, failure))
            return false;
        const double along = (side == 0 ? -1 : 1) * set_contact_value(set, *arm, row);
        for (size_t axis = 0; axis < space->dimensions; axis++)
            reals_put(set->contact[arm[axis]], row,
                      along * set_contact_value(set, space->normal[axis], row));
    }
    return true;
}

static bool read_row(struct table *table, const struct ids *ids, struct failure *failure)
{
    struct set *set = ids->set;
    const size_t row = set->contacts;
    bool gives_arms = false;
    EACH_COLUMN (k, arms)
        gives_arms |= !table_is_empty(table, k);
    const bool converted =
        table_has(table, CONTACT_RAX) && table_has(table, CONTACT_RA) && !gives_arms;
    if (!read_body_id(table, ids, KEY_A, &set->a[row], failure) ||
        !read_body_id(table, ids, KEY_B, &set->b[row], failure))
        return false;
    EACH_COLUMN (k, set_space(set)->contact_columns)
        if (reals_present(set->contact[k]) && !(converted && (arms & COLUMN(k))) &&
            !table_real(table, k, set->contact[k], row, failure))
            return false;
    if (converted && !read_radii_as_arms(table, set, failure))
        return false;
    set->contact_origin.line[set->contacts++] = (uint32_t)table->line;
    return true;
}

struct table contacts_table(const char *path, bool is_3d)
{
    return (struct table){
        .path = path, .keys = is_3d ? keys_3d : keys_2d, .key_count = CONTACT_KEYS};
}

void leave_step_columns(struct table *table)
{
    static struct key of_a_solve[CONTACT_KEYS];
    memcpy(of_a_solve, table->keys, sizeof of_a_solve);
    EACH_COLUMN (key, STEP_COLUMNS)
        of_a_solve[key] = (struct key){table->keys[key].name, QUANTITY_TEXT, .use = KEY_IS_CARRIED};
    table->keys = of_a_solve;
}

static bool keep_pairs(struct user_data *data, const struct set *set)
{
    const size_t bytes = set->contacts * sizeof *set->a;
    if (data->column_count == 0 || bytes == 0)
        return true;
    if (!(data->a = malloc(bytes)) || !(data->b = malloc(bytes)))
        return false;
    memcpy(data->a, set->a, bytes);
    memcpy(data->b, set->b, bytes);
    return true;
}

bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure)
{
    struct set *set = reading->ids.set;
    const unsigned own = set_space(set)->contact_columns & ~(set_is_step(set) ? 0 : STEP_COLUMNS);
    const unsigned present = table_mask(table, 0, own),
                   kept = present & arms ? present & ~radii : present;
    const size_t row_bytes =
        3 * sizeof(uint32_t) + precision_bytes(set->precision) * (size_t)__builtin_popcount(kept);
    if (!check_contacts_header(table, set_space(set), failure))
        return set->is_3d &&
               FAIL(failure, "%s. The set is 3D, for %s", failure->text, reading->why_3d);
    if (!reading_begin_table(reading, table, PART_CONTACTS, row_bytes, failure))
        return false;
    if (set_is_step(set) && !table_has(table, CONTACT_SEPARATION))
        return FAIL(failure,
                    "%s: there is no column separation, but the settings are those of a step",
                    table->path);
    if (!set_reserve_contacts(set, table->most_rows, kept))
        return FAIL(failure, "%s: out of memory for %zu contacts", table->path, table->most_rows);
    reading->has_contacts = true;
    enum row_status status;
    while ((status = reading_next(reading, table, PART_CONTACTS, set->contacts, failure)) ==
           ROW_READ)
        if ((set->contacts == 0 && !check_no_2d_columns(reading, table, failure)) ||
            !read_row(table, &reading->ids, failure))
            return false;
    return status == ROW_END && (keep_pairs(&set->user_data[PART_CONTACTS], set) ||
                                 FAIL(failure, "%s: out of memory", table->path));
}

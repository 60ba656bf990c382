#include "walls.h"

#include "faces.h"
#include "suite/scene/collide/contact_list.h"
#include "suite/util/text.h"

#include <carom.h>

#include <stdio.h>

/* How far the moving bodies reach along a direction. */
static double reach_along(const struct set *set, struct vector direction)
{
    double most = -INFINITY;
    for (size_t body = 0; body < set->bodies; body++) {
        const struct shape shape = geometry_of(set)->shape_of(set, body);
        if (!shape.fixed)
            most = fmax(most, dot(shape.centre, direction) + shape.radius +
                                  shape.half_length * fabs(dot(shape.axis, direction)));
    }
    return most;
}

double lowest_reach(const struct set *set)
{
    return 0 - reach_along(set, times(unit_along(up_axis(set)), -1));
}

/* In 2D it spans the box, and any bodies outside one that does not repeat. */
static struct face floor_at(const struct set *set, double height)
{
    const struct vector up = unit_along(up_axis(set)), along = unit_along(0);
    const struct box *box = &set->box;
    double left = box->x, right = box->x + box->lx;
    if (!box->periodic[0]) {
        left = fmin(left, -reach_along(set, times(along, -1)));
        right = fmax(right, reach_along(set, along));
    }
    return (struct face){plus_times(times(up, height), (left + right) / 2, along), up,
                         .length = right - left};
}

/* A moving body that is further into the wall than any soft contact lets it, or SIZE_MAX. */
static size_t body_across(const struct set *set, struct face wall)
{
    for (size_t body = 0; body < set->bodies; body++)
        if (!set_is_fixed(set, body) && dot(minus(centre_of(set, body), wall.centre), wall.normal) <
                                            set->shape[SHAPE_RADIUS][body] / 2)
            return body;
    return SIZE_MAX;
}

/* The wall has the next whole number, so that a column of numbers stays one. */
static bool add_id(struct set *set)
{
    const size_t wall = set->bodies;
    double number = set->id ? 0 : (double)wall, other;
    for (size_t body = 0; set->id && body < wall; body++)
        if (parse_id(set->id[body], &other))
            number = fmax(number, other + 1);
    if (set->id_number)
        set->id_number[wall] = (uint64_t)number;
    if (!set->id)
        return true;
    char text[DECIMAL_BYTES], **grown = realloc(set->id, (wall + 1) * sizeof *grown);
    if (!grown)
        return false;
    set->id = grown;
    snprintf(text, sizeof text, "%.0f", number);
    return (grown[wall] = strdup(text)) != NULL;
}

/* What all bodies share, such as their frame or the z of their plane, the wall has too. Its other
 * cells are 0. */
static bool add_cell(struct user_column *column, size_t row)
{
    bool is_shared = row > 0;
    for (size_t k = 1; is_shared && k < row && !is_one_of(column->name, "z"); k++)
        is_shared = strcmp(user_column_cell(column, k), user_column_cell(column, 0)) == 0;
    size_t *grown = realloc(column->start, (row + 1) * sizeof *grown);
    if (!grown)
        return false;
    column->start = grown;
    char *text = strdup(is_shared ? user_column_cell(column, 0) : "0");
    const bool good = text && user_column_add_cell(column, row, text);
    free(text);
    return good;
}

static bool add_body(struct set *set, struct face face)
{
    const size_t wall = set->bodies;
    const bool is_3d = set->space == SPACE_3D;
    struct user_data *data = &set->user_data[PART_BODIES];
    bool good = set_reserve_bodies(
        set, wall + 1, is_3d ? COLUMNS(SHAPE_NX, SHAPE_NZ) : COLUMNS(SHAPE_LENGTH, SHAPE_ANGLE), 0);
    for (size_t k = 0; good && k < data->column_count; k++)
        good = add_cell(&data->columns[k], wall);
    if (!good || !add_id(set))
        return false;
    data->rows = ++set->bodies;
    put_centre(set, wall, plus(face.centre, ORIGIN));
    for (size_t k = 0; is_3d && k < MOST_AXES; k++)
        set->shape[SHAPE_NX + k][wall] = component(face.normal, k) + 0.0;
    if (!is_3d) {
        set->shape[SHAPE_LENGTH][wall] = face.length;
        set->shape[SHAPE_ANGLE][wall] = atan2(0 - face.normal.x, face.normal.y);
    }
    return true;
}

/* A segment is slid under each body, or one at a periodic edge would touch both its ends. */
static bool add_contacts(struct set *set, struct face face, double gap)
{
    const struct geometry *geometry = geometry_of(set);
    const uint32_t wall = (uint32_t)set->bodies - 1;
    struct shape own = geometry->shape_of(set, wall);
    for (uint32_t body = 0; body < wall; body++) {
        const struct shape shape = geometry->shape_of(set, body);
        struct contact_point manifold[2];
        if (!own.is_plane) {
            own.axis = left_of(face.normal);
            own.centre =
                plus_times(face.centre, dot(minus(shape.centre, face.centre), own.axis), own.axis);
            own.half_length = 2 * outer_radius(&shape);
        }
        const size_t count =
            shape.fixed
                ? 0
                : geometry->collide(&own, &shape, touching_distance(&own, &shape, gap), manifold);
        if (count > 0 && !set_reserve_contacts(set, set->contacts + count, 0))
            return false;
        for (size_t k = 0; k < count; k++)
            record_contact(set, wall, body, &manifold[k]);
    }
    return true;
}

static bool add_wall(struct set *set, struct face face, double gap, struct failure *failure)
{
    const size_t across = body_across(set, face), dimensions = set_space(set)->dimensions;
    for (size_t k = 0; k < dimensions; k++) {
        const struct vector edge = box_face(set, k).edge;
        if (set->box.periodic[k] && fabs(dot(edge, face.normal)) > 1e-6 * norm(edge))
            return FAIL(failure,
                        "the box is periodic along %c, and cannot repeat through a floor; give "
                        "--periodic without it",
                        "xyz"[k]);
    }
    if (across != SIZE_MAX)
        return FAIL(failure,
                    "the body at %s crosses the wall through %s, or lies beyond it; --floor sets "
                    "the floor's height, and --box with --periodic the other walls",
                    place_text(centre_of(set, across), dimensions).text,
                    place_text(face.centre, dimensions).text);
    return (add_body(set, face) && add_contacts(set, face, gap)) ||
           FAIL(failure, "out of memory for the walls");
}

bool add_walls(struct set *set, struct walls walls, double gap, bool *is_bare,
               struct failure *failure)
{
    const size_t up = up_axis(set), grains = set->bodies, among_grains = set->contacts;
    const bool has_floor = !isnan(walls.floor);
    bool good = !has_floor || add_wall(set, floor_at(set, walls.floor), gap, failure);
    for (size_t k = up + 1; good && walls.at_faces && k-- > 0;) {
        const struct face near = box_face(set, k),
                          far = {plus(near.centre, near.edge), times(near.normal, -1),
                                 .length = near.length};
        if (isnan(near.normal.x))
            return FAIL(failure, "--walls needs a box, and it has none; give --box with "
                                 "--periodic, or only --floor");
        if (set->box.periodic[k])
            continue;
        /* LAMMPS often shrinks the top of its box onto the highest centre. */
        good = ((k == up && has_floor) || add_wall(set, near, gap, failure)) &&
               ((k == up && body_across(set, far) != SIZE_MAX) || add_wall(set, far, gap, failure));
    }
    *is_bare = (has_floor || !set->box.periodic[up]) &&
               (set->contacts == among_grains || set->a[among_grains] != grains);
    return good && (set->bodies > grains ||
                    FAIL(failure, "its box is periodic along every axis, so --walls has no face to "
                                  "stand at; --periodic says which axes are"));
}

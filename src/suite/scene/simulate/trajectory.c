#include "trajectory.h"

#define ELLIPSOID_COLUMNS "shapex shapey shapez quati quatj quatk quatw"

void write_energy_row(FILE *stream, const struct world *world)
{
    const struct energy energy = world_energy(world);
    if (world->steps == 0)
        fputs("step,time,kinetic,potential,total,contacts,impacts,sweeps,residual\n", stream);
    fprintf(stream, "%zu,%.12g,%.12g,%.12g,%.12g,%zu,%zu,%d,", world->steps,
            (double)world->steps * world->stepping.dt, energy.kinetic, energy.potential,
            energy.kinetic + energy.potential, world->outcome.contacts, world->impacts,
            world->outcome.solve.sweeps);
    if (!world->stepping.soft) /* a soft step has none */
        fprintf(stream, "%.3g", world->outcome.solve.residual);
    fputc('\n', stream);
}

/* A plane counts as a point, and 2D as a slab. */
static struct box box_around(const struct set *set)
{
    double low[MOST_AXES] = {0, 0, -0.5}, size[MOST_AXES] = {1, 1, 1};
    for (size_t k = 0; set->bodies > 0 && k < set_space(set)->dimensions; k++) {
        double high = -INFINITY;
        low[k] = INFINITY;
        for (size_t body = 0; body < set->bodies; body++) {
            const struct shape shape = geometry_of(set)->shape_of(set, body);
            const double half = shape.radius + fabs(component(shape.axis, k)) * shape.half_length;
            low[k] = fmin(low[k], component(shape.centre, k) - half);
            high = fmax(high, component(shape.centre, k) + half);
        }
        size[k] = high > low[k] ? high - low[k] : 1;
    }
    return (struct box){
        .x = low[0], .y = low[1], .z = low[2], .lx = size[0], .ly = size[1], .lz = size[2]};
}

static struct box box_to_show(const struct set *set)
{
    const bool is_flat = set->space == SPACE_2D;
    const struct box around = box_around(set);
    struct box box = set->box.lx > 0 || set->box.is_turned ? set->box : around;
    if (!(box.lz > 0) && (is_flat || !box.is_turned)) {
        box.z = around.z;
        box.lz = around.lz;
    }
    box.periodic[2] |= is_flat; /* as LAMMPS has it */
    return box;
}

/* A tilted box is given by the upright one around it, and a turned one by its edges. */
static void write_box(FILE *stream, struct box box)
{
    const bool tilted = box.xy != 0 || box.xz != 0 || box.yz != 0;
    const double bounds[][4] = {{box.x + fmin(box.xy, 0) + fmin(box.xz, 0),
                                 box.x + box.lx + fmax(box.xy, 0) + fmax(box.xz, 0), box.xy},
                                {box.y + fmin(box.yz, 0), box.y + box.ly + fmax(box.yz, 0), box.xz},
                                {box.z, box.z + box.lz, box.yz}};
    const double edges[][4] = {{box.lx, box.yx, box.zx, box.x},
                               {box.xy, box.ly, box.zy, box.y},
                               {box.xz, box.yz, box.lz, box.z}};
    const size_t count = box.is_turned ? 4 : tilted ? 3 : 2;
    fprintf(stream, "ITEM: BOX BOUNDS%s",
            box.is_turned ? " abc origin"
            : tilted      ? " xy xz yz"
                          : "");
    for (size_t k = 0; k < MOST_AXES; k++)
        fputs(box.periodic[k] ? " pp" : " ff", stream);
    for (size_t k = 0; k < MOST_AXES; k++)
        for (size_t j = 0; j < count; j++)
            fprintf(stream, "%c%.17g", j == 0 ? '\n' : ' ', (box.is_turned ? edges : bounds)[k][j]);
    fputc('\n', stream);
}

/* The ellipsoid that spans it, for a viewer. A bare segment gets a little width, to be seen. */
static void write_outline(FILE *stream, const struct set *set, size_t body)
{
    const double length = set->shape[SHAPE_LENGTH][body], angle = set->shape[SHAPE_ANGLE][body];
    const double diameter = 2 * set->shape[SHAPE_RADIUS][body];
    const double width = diameter > 0 ? diameter : length / 200;
    const struct vector half_turn = direction_of(angle / 2);
    fprintf(stream, " %.10g %.10g %.6g %.6g %.6g 0 0 %.7g %.7g", length, angle, length + diameter,
            width, width, half_turn.y, half_turn.x);
}

/* A viewer would draw a radius of 0 as a sphere of its own choosing, so a plane is a faint disc. */
static void write_outline_3d(FILE *stream, const struct set *set, size_t body, bool is_plane,
                             double span)
{
    if (!is_plane) {
        const struct quaternion turn = orientation_of(set, body);
        const enum shape_column edges[] = {SHAPE_LENGTH, SHAPE_WIDTH, SHAPE_HEIGHT};
        fputs(" 0 0 0", stream);
        for (size_t k = 0; k < MOST_AXES; k++)
            fprintf(stream, " %.6g",
                    set->outline == OUTLINE_BOXES ? set_shape_value(set, edges[k], body)
                                                  : 2 * set->shape[SHAPE_RADIUS][body]);
        fprintf(stream, " %.7g %.7g %.7g %.7g 0", turn.v.x, turn.v.y, turn.v.z, turn.w);
        return;
    }
    const double nx = set->shape[SHAPE_NX][body], ny = set->shape[SHAPE_NY][body],
                 nz = set->shape[SHAPE_NZ][body];
    /* The shortest turn that takes the z axis to the normal, or to its opposite. */
    const double w = sqrt((1 + fabs(nz)) / 2), scale = (nz < 0 ? -0.5 : 0.5) / w;
    fprintf(stream, " %.10g %.10g %.10g %.6g %.6g %.6g %.7g %.7g 0 %.7g 0.8", nx, ny, nz, span,
            span, span / 1000, 0 - scale * ny, 0 + scale * nx, w);
}

void write_trajectory_frame(FILE *stream, const struct world *world)
{
    const struct set *set = world->set;
    const struct space *space = set_space(set);
    static const char *const velocity_names[SPACE_COUNT] = {"vx vy omegaz",
                                                            "vx vy vz omegax omegay omegaz"};
    const struct shape *shapes = world->tracker.shapes;
    bool has_lengths = false, unwrapped = false;
    bool has_outlines_3d = set->space == SPACE_3D && set->outline == OUTLINE_BOXES;
    for (size_t body = 0; body < set->bodies; body++) {
        has_lengths |= geometry_of(set)->shape_of(set, body).half_length > 0;
        has_outlines_3d |= shapes[body].is_plane;
    }
    for (size_t k = 0; k < space->dimensions; k++)
        unwrapped |= set->box.periodic[k];
    fprintf(stream, "ITEM: TIME\n%.12g\nITEM: TIMESTEP\n%zu\nITEM: NUMBER OF ATOMS\n%zu\n",
            (double)world->steps * world->stepping.dt, world->steps, set->bodies);
    const struct box box = box_to_show(set);
    write_box(stream, box);
    fputs("ITEM: ATOMS id type", stream);
    for (size_t k = 0; k < space->dimensions; k++)
        fprintf(stream, " %c%s", "xyz"[k], unwrapped ? "u" : "");
    fprintf(stream, " radius %s%s\n", velocity_names[set->space],
            has_lengths       ? " length angle " ELLIPSOID_COLUMNS
            : has_outlines_3d ? " nx ny nz " ELLIPSOID_COLUMNS " transparency"
                              : "");
    for (size_t body = 0; body < set->bodies && !ferror(stream); body++) {
        fprintf(stream, "%zu %d", body + 1, shapes[body].is_plane ? 3 : shapes[body].fixed ? 2 : 1);
        for (size_t k = 0; k < space->dimensions; k++)
            fprintf(stream, " %.10g", set->shape[place_columns[k]][body]);
        fprintf(stream, " %.10g", set_shape_value(set, SHAPE_RADIUS, body));
        for (size_t k = 0; k < space->velocities; k++)
            fprintf(stream, " %.9g", set_body_value(set, space->velocity[k], body));
        if (has_lengths)
            write_outline(stream, set, body);
        if (has_outlines_3d)
            write_outline_3d(stream, set, body, shapes[body].is_plane,
                             fmax(fmax(box.lx, box.ly), box.lz));
        fputc('\n', stream);
    }
}

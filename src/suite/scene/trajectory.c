#include "trajectory.h"

#include "geometry.h"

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

static struct box box_around(const struct set *set)
{
    struct point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (size_t body = 0; body < set->bodies; body++) {
        const struct capsule shape = capsule_of(set, body);
        const struct point half = {fabs(shape.axis.x) * shape.half_length + shape.radius,
                                   fabs(shape.axis.y) * shape.half_length + shape.radius};
        low = (struct point){fmin(low.x, shape.centre.x - half.x),
                             fmin(low.y, shape.centre.y - half.y)};
        high = (struct point){fmax(high.x, shape.centre.x + half.x),
                              fmax(high.y, shape.centre.y + half.y)};
    }
    if (set->bodies == 0)
        low = high = (struct point){0, 0};
    return (struct box){.x = low.x,
                        .y = low.y,
                        .lx = high.x > low.x ? high.x - low.x : 1,
                        .ly = high.y > low.y ? high.y - low.y : 1};
}

/* A tilted box is given by the upright one around it. */
static void write_box(FILE *stream, struct box box)
{
    const bool tilted = box.xy != 0;
    fprintf(stream, "ITEM: BOX BOUNDS %s%s %s pp\n%.17g %.17g", tilted ? "xy xz yz " : "",
            box.periodic[0] ? "pp" : "ff", box.periodic[1] ? "pp" : "ff", box.x + fmin(box.xy, 0),
            box.x + box.lx + fmax(box.xy, 0));
    if (tilted)
        fprintf(stream, " %.17g", box.xy);
    fprintf(stream, "\n%.17g %.17g%s\n-0.5 0.5%s\n", box.y, box.y + box.ly, tilted ? " 0" : "",
            tilted ? " 0" : "");
}

/* The ellipsoid that spans it, for a viewer. A bare segment gets a little width, to be seen. */
static void write_outline(FILE *stream, const struct set *set, size_t body)
{
    const double length = set->shape[SHAPE_LENGTH][body], angle = set->shape[SHAPE_ANGLE][body];
    const double diameter = 2 * set->shape[SHAPE_RADIUS][body];
    const double width = diameter > 0 ? diameter : length / 200;
    const struct point half_turn = direction_of(angle / 2);
    fprintf(stream, " %.10g %.10g %.6g %.6g %.6g 0 0 %.7g %.7g", length, angle, length + diameter,
            width, width, half_turn.y, half_turn.x);
}

void write_trajectory_frame(FILE *stream, const struct world *world)
{
    const struct set *set = world->set;
    bool has_lengths = false;
    for (size_t body = 0; body < set->bodies; body++)
        has_lengths |= set_shape_value(set, SHAPE_LENGTH, body) > 0;
    fprintf(stream, "ITEM: TIME\n%.12g\nITEM: TIMESTEP\n%zu\nITEM: NUMBER OF ATOMS\n%zu\n",
            (double)world->steps * world->stepping.dt, world->steps, set->bodies);
    write_box(stream, set->box.lx > 0 ? set->box : box_around(set));
    fprintf(stream, "ITEM: ATOMS id type %s radius vx vy omegaz%s\n",
            set->box.periodic[0] || set->box.periodic[1] ? "xu yu" : "x y",
            has_lengths ? " length angle shapex shapey shapez quati quatj quatk quatw" : "");
    for (size_t body = 0; body < set->bodies && !ferror(stream); body++) {
        fprintf(stream, "%zu %d %.10g %.10g %.10g %.9g %.9g %.9g", body + 1,
                set_is_fixed(set, body) ? 2 : 1, set->shape[SHAPE_X][body],
                set->shape[SHAPE_Y][body], set->shape[SHAPE_RADIUS][body],
                set_body_value(set, BODY_VX, body), set_body_value(set, BODY_VY, body),
                set_body_value(set, BODY_OMEGA, body));
        if (has_lengths)
            write_outline(stream, set, body);
        fputc('\n', stream);
    }
}

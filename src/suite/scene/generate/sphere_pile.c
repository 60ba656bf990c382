/* The set `spheres`. They are dropped into a bin one by one, and each takes the steepest way down
 * until three supports hold it (Visscher and Bolsterli's deposition). That makes six contacts a
 * sphere, and takes constant time, for only the top few of a column can be reached. */
#include "builder.h"

#include <stdlib.h>

static const double least_radius = 0.4, most_radius = 0.6, column_width = 1.2;
static const double slack = 1e-10; /* far above rounding, and far below any real gap */
/* A fall looks no further than this below the lowest surface. In millions, none went past 5. */
static const double deepest_reach = 10;

enum { MOST_NEARBY = 256, MOST_MOVES = 100 };

/* Where a falling sphere's centre cannot go: within `reach` of a centre, or of a plane. */
struct obstacle {
    struct vector place;
    double reach;
    uint32_t body;
};

struct bin {
    struct builder *builder;
    size_t columns;   /* along each side */
    uint32_t *top;    /* the highest sphere of each column; 0 for none */
    uint32_t *under;  /* of each sphere, the next in its column */
    size_t room;      /* of that */
    double forgotten; /* the height below which a rank has no spheres */
    struct obstacle nearby[MOST_NEARBY];
};

struct fall {
    struct vector at;
    double radius;
    size_t supports;
    struct obstacle support[3];
};

static bool is_plane(const struct obstacle *obstacle)
{
    return obstacle->body < PLANES;
}

static struct vector normal_at(const struct obstacle *obstacle, struct vector at)
{
    return is_plane(obstacle) ? plane_normal[obstacle->body]
                              : normalised(minus(at, obstacle->place));
}

static size_t column_of(const struct bin *bin, double x)
{
    const size_t column = x > 0 ? (size_t)(x / column_width) : 0;
    return column < bin->columns ? column : bin->columns - 1;
}

/* Lists the obstacles that come within `range` of `middle`, and returns how many. */
static size_t find_nearby(struct bin *bin, double radius, struct vector middle, double range)
{
    const struct set *set = bin->builder->set;
    const double margin = range + radius + most_radius;
    const size_t first_x = column_of(bin, middle.x - margin),
                 last_x = column_of(bin, middle.x + margin),
                 last_y = column_of(bin, middle.y + margin);
    size_t count = 0;
    if (middle.z - margin < bin->forgotten) {
        bin->builder->failed = true;
        bin->builder->fault = "a sphere fell below those that a rank keeps; use another seed";
    }
    for (uint32_t body = 0; body < PLANES; body++)
        if (dot(minus(middle, centre_of(set, body)), plane_normal[body]) <= range + radius)
            bin->nearby[count++] = (struct obstacle){centre_of(set, body), radius, body};
    for (size_t y = column_of(bin, middle.y - margin); y <= last_y; y++) {
        for (size_t x = first_x; x <= last_x; x++) {
            for (uint32_t body = bin->top[y * bin->columns + x];
                 body && set->shape[SHAPE_Z][body] >= middle.z - margin && count < MOST_NEARBY;
                 body = bin->under[body]) {
                const struct obstacle found = {centre_of(set, body),
                                               radius + set->shape[SHAPE_RADIUS][body], body};
                const struct vector away = minus(middle, found.place);
                bin->nearby[count] = found;
                count += dot(away, away) <= (range + found.reach) * (range + found.reach);
            }
        }
    }
    return count;
}

/* Falls straight down, by 1 or onto an obstacle. */
static void drop(struct bin *bin, struct fall *fall)
{
    const struct vector from = fall->at, middle = {from.x, from.y, from.z - 0.5};
    fall->at.z -= 1;
    fall->supports = 0;
    for (size_t k = 0, count = find_nearby(bin, fall->radius, middle, 0.5); k < count; k++) {
        const struct obstacle *other = &bin->nearby[k];
        const double dx = from.x - other->place.x, dy = from.y - other->place.y;
        const double rise = other->reach * other->reach - dx * dx - dy * dy;
        if (other->body != FLOOR && (is_plane(other) || rise < slack || other->place.z > from.z))
            continue;
        const double z = other->body == FLOOR ? fall->radius : other->place.z + sqrt(rise);
        if (z > fall->at.z) {
            fall->at.z = z;
            fall->support[0] = *other;
            fall->supports = 1;
        }
    }
}

/* The circle on which a centre keeps touching its supports. A point on it is given by the cosine
 * and sine of its angle from the top, as x and y. */
struct arc {
    struct vector middle, to_top, to_side; /* the last two as long as its radius */
    struct vector end;                     /* where a support would have to pull */
    size_t released;                       /* which one */
};

static struct vector on_arc(const struct arc *arc, struct vector angle)
{
    return plus_times(plus_times(arc->middle, angle.x, arc->to_top), angle.y, arc->to_side);
}

/* The first support is a sphere. */
static struct arc arc_of(const struct fall *fall)
{
    const struct obstacle *first = &fall->support[0], *second = &fall->support[1];
    const struct vector up = plane_normal[FLOOR], out = minus(fall->at, first->place);
    struct vector axis = fall->supports == 1 ? cross(up, out)
                         : is_plane(second)  ? plane_normal[second->body]
                                             : minus(second->place, first->place);
    axis = norm(axis) > slack ? normalised(axis) : plane_normal[1];
    const double height = dot(out, axis);
    const double radius = norm(plus_times(out, -height, axis));
    const struct vector top = normalised(plus_times(up, -axis.z, axis));
    const struct vector side = cross(axis, top);
    struct arc arc = {plus_times(first->place, height, axis), times(top, radius),
                      times(side, copysign(radius, dot(side, out))), .released = 0};
    double end = 0;
    if (fall->supports == 2 && !is_plane(second)) {
        /* A sphere stops pushing where the other's normal lies in the arc's plane of fall. */
        const double other_height = dot(minus(fall->at, second->place), axis);
        const double lean = radius * axis.z / top.z;
        arc.released = lean / height > lean / other_height;
        end = fmin(fmax(lean / height, lean / other_height), 1);
    }
    end = fmax(end, -1);
    arc.end = (struct vector){end, sqrt(1 - end * end), 0};
    return arc;
}

/* Where the arc goes into the obstacle, if it does. */
static bool enters(const struct arc *arc, const struct obstacle *other, struct vector *angle)
{
    const struct vector away = minus(arc->middle, other->place);
    const struct vector slope = is_plane(other) ? plane_normal[other->body] : times(away, 2);
    /* The centre is clear where a*cosine + b*sine + c is positive. */
    const double a = dot(slope, arc->to_top), b = dot(slope, arc->to_side);
    const double c = is_plane(other) ? dot(away, slope) - other->reach
                                     : dot(away, away) + dot(arc->to_top, arc->to_top) -
                                           other->reach * other->reach;
    const double squared = a * a + b * b;
    if (squared - c * c < slack)
        return false;
    const double root = sqrt(squared - c * c);
    *angle = (struct vector){(-a * c - b * root) / squared, (a * root - b * c) / squared, 0};
    return true;
}

/* Rolls down its one or two supports, to the next obstacle or until one lets go. */
static void roll(struct bin *bin, struct fall *fall)
{
    const struct arc arc = arc_of(fall);
    const struct vector out = times(minus(fall->at, arc.middle), 1 / dot(arc.to_top, arc.to_top));
    const struct vector start = {dot(out, arc.to_top), dot(out, arc.to_side), 0};
    struct vector end = arc.end.x < start.x ? arc.end : start, angle;
    const struct vector half = times(minus(on_arc(&arc, end), fall->at), 0.5);
    const size_t count = find_nearby(bin, fall->radius, plus(fall->at, half), norm(half) + slack);
    const struct obstacle *met = NULL;
    for (const struct obstacle *other = bin->nearby; other < bin->nearby + count; other++) {
        if (enters(&arc, other, &angle) && cross_z(start, angle) > -slack && angle.y > -slack &&
            angle.x > end.x) {
            end = angle;
            met = other;
        }
    }
    fall->at = on_arc(&arc, end);
    if (met)
        fall->support[fall->supports++] = *met;
    else
        fall->support[arc.released] = fall->support[--fall->supports];
}

/* Whether a centre that slides down supports i and j, which may be the same, presses on them and
 * moves clear of the rest. */
static bool slides_on(const struct vector *normal, size_t count, size_t i, size_t j)
{
    const double overlap = i == j ? 0 : dot(normal[i], normal[j]);
    const double on_i = normal[i].z - overlap * normal[j].z;
    const double on_j = i == j ? 0 : normal[j].z - overlap * normal[i].z;
    const struct vector way = plus_times(
        plus_times((struct vector){0, 0, overlap * overlap - 1}, on_i, normal[i]), on_j, normal[j]);
    bool slides = on_i >= 0 && on_j >= 0;
    for (size_t k = 0; k < count; k++)
        slides &= k == i || k == j || dot(way, normal[k]) >= 0;
    return slides;
}

/* Keeps the supports that the steepest way down follows, a sphere first. False if there is none. */
static bool find_way_down(struct fall *fall)
{
    const struct fall before = *fall;
    struct vector normal[3];
    for (size_t k = 0; k < before.supports; k++) {
        if (before.support[k].body == FLOOR)
            return false;
        normal[k] = normal_at(&before.support[k], before.at);
    }
    for (size_t i = 0; i < before.supports; i++) {
        for (size_t j = i; j < before.supports; j++) {
            if (!slides_on(normal, before.supports, i, j))
                continue;
            const bool swap = is_plane(&before.support[i]);
            fall->support[0] = before.support[swap ? j : i];
            fall->support[1] = before.support[swap ? i : j];
            fall->supports = is_plane(&fall->support[0]) ? 0 : i == j ? 1 : 2;
            return true;
        }
    }
    return false;
}

static double highest_near(const struct bin *bin, struct vector at)
{
    const double *z = bin->builder->set->shape[SHAPE_Z], reach = 2 * most_radius;
    double highest = 0;
    for (size_t y = column_of(bin, at.y - reach); y <= column_of(bin, at.y + reach); y++)
        for (size_t x = column_of(bin, at.x - reach); x <= column_of(bin, at.x + reach); x++)
            highest = fmax(highest, z[bin->top[y * bin->columns + x]]);
    return highest;
}

static struct vector settle(struct bin *bin, struct vector at, double radius)
{
    struct fall fall = {
        {at.x, at.y, highest_near(bin, at) + 2 * most_radius}, radius, .supports = 0};
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        const size_t before = fall.supports > 0 && is_plane(fall.support) ? 0 : fall.supports;
        if (before == 0)
            drop(bin, &fall);
        else
            roll(bin, &fall);
        if (fall.supports > before && !find_way_down(&fall))
            break;
    }
    return fall.at;
}

static void make_room_for_links(struct bin *bin)
{
    const size_t bodies = bin->builder->set->bodies;
    if (bodies < bin->room)
        return;
    uint32_t *grown = realloc(bin->under, 2 * bodies * sizeof *grown);
    bin->builder->failed |= !grown;
    bin->under = grown ? grown : bin->under;
    bin->room = 2 * bodies;
}

static void deposit(struct bin *bin, struct vector over, double radius)
{
    struct builder *builder = bin->builder;
    const struct vector at = settle(bin, over, radius);
    const size_t touching = find_nearby(bin, radius, at, slack);
    make_room_for_links(bin);
    const uint32_t sphere = touching > 0 ? add_sphere(builder, at, radius) : 0;
    if (!sphere)
        return;
    for (size_t k = 0; k < touching; k++)
        add_round_contact(builder, sphere, bin->nearby[k].body, normal_at(&bin->nearby[k], at));
    uint32_t *link = &bin->top[column_of(bin, at.y) * bin->columns + column_of(bin, at.x)];
    while (*link && builder->set->shape[SHAPE_Z][*link] > at.z)
        link = &bin->under[*link];
    bin->under[sphere] = *link;
    *link = sphere;
}

/* The lowest that any sphere can start from. It only rises. */
static double lowest_surface(const struct bin *bin)
{
    double lowest = INFINITY;
    for (size_t y = 0; y < bin->columns; y++)
        for (size_t x = 0; x < bin->columns; x++)
            lowest =
                fmin(lowest,
                     highest_near(bin, times((struct vector){(double)x + 0.5, (double)y + 0.5, 0},
                                             column_width)));
    return lowest;
}

static void forget_buried(struct bin *bin)
{
    const struct set *set = bin->builder->set;
    const size_t bodies = set->bodies;
    uint32_t *marks = builder_marks(bin->builder);
    if (!marks)
        return;
    bin->forgotten = lowest_surface(bin) - deepest_reach;
    for (size_t body = 0; body < bodies; body++)
        marks[body] = set->shape[SHAPE_Z][body] >= bin->forgotten;
    builder_forget(bin->builder, marks);
    for (size_t body = PLANES; body < bodies; body++)
        bin->under[marks[body]] = marks[bin->under[body]];
    for (size_t column = 0; column < bin->columns * bin->columns; column++)
        bin->top[column] = marks[bin->top[column]];
    free(marks);
}

void build_spheres(struct builder *builder)
{
    const size_t side = side_of_cube(builder, 3);
    const double width = (double)side;
    struct bin bin = {builder, (size_t)(width / column_width) + 1, .forgotten = -INFINITY};
    builder_begin(builder, builder->wanted / 3 + side * side);
    add_planes(builder, width);
    bin.top = calloc(bin.columns * bin.columns, sizeof *bin.top);
    builder->failed |= !bin.top;

    /* Sweeping over the bin row by row keeps the surface level, and the rows in order. */
    for (size_t k = 0; !builder_done(builder); k++) {
        const double radius = random_between(&builder->random, least_radius, most_radius);
        const struct vector cell = {(double)(k % side), (double)(k / side % side), 0};
        const struct vector over =
            random_vector(&builder->random, cell, plus(cell, (struct vector){1, 1, 0}));
        deposit(&bin, plus_times((struct vector){radius, radius, 0}, 1 - 2 * radius / width, over),
                radius);
        forget_buried(&bin);
    }
    free(bin.top);
    free(bin.under);
}

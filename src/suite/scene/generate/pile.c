/* The disordered sets: pile, heap, mixed, heavy and drum. Discs are dropped one by one, and each
 * rolls until two supports hold it (Visscher and Bolsterli's deposition). That makes four contacts
 * a disc on average, and takes constant time, for only the top few of a column can be reached. */
#include "builder.h"

#include "suite/set/shape.h"

#include <stdlib.h>
#include <string.h>

static const double least_radius = 0.35, most_radius = 0.65, column_width = 1.3;

enum { COLUMN_DEPTH = 8, NEARBY = 5 * COLUMN_DEPTH, NO_SUPPORT = -1 };

struct surface {
    struct builder *builder;
    double left, width;
    size_t columns;
    uint32_t (*top)[COLUMN_DEPTH]; /* the latest discs of each column; 0 for none */
    uint32_t stack[WALLS];         /* the lowest of the unit boxes that a wall is made of, if any */
};

/* Where a falling disc's centre cannot go. */
struct obstacle {
    struct vector centre;
    double reach;
    uint32_t body;
};

struct fall {
    struct vector at;
    double radius;
    int64_t on, against; /* bodies, or NO_SUPPORT */
};

static size_t column_of(const struct surface *surface, double x)
{
    size_t column = x > surface->left ? (size_t)((x - surface->left) / column_width) : 0;
    return column < surface->columns ? column : surface->columns - 1;
}

static struct obstacle obstacle_of(const struct surface *surface, const struct fall *fall,
                                   uint32_t body)
{
    const struct set *set = surface->builder->set;
    return (struct obstacle){centre_of(set, body), fall->radius + set->shape[SHAPE_RADIUS][body],
                             body};
}

static size_t find_obstacles(const struct surface *surface, const struct fall *fall, double left,
                             double right, struct obstacle found[NEARBY])
{
    const double margin = fall->radius + most_radius;
    size_t count = 0, last = column_of(surface, right + margin);
    for (size_t column = column_of(surface, left - margin); column <= last; column++)
        for (size_t k = 0; k < COLUMN_DEPTH && surface->top[column][k] && count < NEARBY; k++)
            if (surface->top[column][k] != fall->on)
                found[count++] = obstacle_of(surface, fall, surface->top[column][k]);
    return count;
}

/* Drops straight down, onto a disc or the floor. */
static void drop(const struct surface *surface, struct fall *fall)
{
    struct obstacle nearby[NEARBY];
    size_t count = find_obstacles(surface, fall, fall->at.x, fall->at.x, nearby);
    const double from = fall->at.y;
    fall->at.y = fall->radius;
    fall->on = FLOOR;
    for (size_t k = 0; k < count; k++) {
        double dx = fall->at.x - nearby[k].centre.x,
               rise = nearby[k].reach * nearby[k].reach - dx * dx;
        if (rise <= 0 || nearby[k].centre.y > from ||
            nearby[k].centre.y + nearby[k].reach < fall->at.y)
            continue;
        double y = nearby[k].centre.y + sqrt(rise);
        if (y > fall->at.y) {
            fall->at.y = y;
            fall->on = nearby[k].body;
        }
    }
}

/* Where a centre that circles `under` in `direction` first meets `other`. */
static bool intersect_circles(struct obstacle under, struct obstacle other, double direction,
                              struct vector *at)
{
    const struct vector between = minus(other.centre, under.centre);
    const double squared = dot_xy(between, between), sum = under.reach + other.reach;
    if (squared >= sum * sum)
        return false;
    double along =
        (squared + under.reach * under.reach - other.reach * other.reach) / (2 * squared);
    double across = under.reach * under.reach / squared - along * along;
    if (across <= 0)
        return false;
    *at = plus_times(plus_times(under.centre, along, between), direction * sqrt(across),
                     left_of(between));
    return true;
}

/* Rolls down the disc that it is on, to the next obstacle or over the edge. */
static void roll(const struct surface *surface, struct fall *fall)
{
    const struct obstacle under = obstacle_of(surface, fall, (uint32_t)fall->on);
    const struct vector start = fall->at, c = under.centre;
    const double direction = start.x < c.x ? -1 : 1, edge = c.x + direction * under.reach;
    fall->at = (struct vector){edge, c.y, 0};
    fall->against = NO_SUPPORT;

    struct obstacle nearby[NEARBY];
    size_t count = find_obstacles(surface, fall, fmin(start.x, edge), fmax(start.x, edge), nearby);
    for (size_t k = 0; k < count; k++) {
        struct vector at;
        if (intersect_circles(under, nearby[k], direction, &at) && at.y > fall->at.y &&
            direction * (at.x - start.x) >= -1e-9) {
            fall->at = at;
            fall->against = nearby[k].body;
        }
    }
    const double wall =
        surface->left + (direction < 0 ? fall->radius : surface->width - fall->radius);
    if (direction * (fall->at.x - wall) > 0) {
        fall->at = (struct vector){
            wall, c.y + sqrt(fmax(under.reach * under.reach - (wall - c.x) * (wall - c.x), 0)), 0};
        fall->against = direction < 0 ? LEFT_WALL : RIGHT_WALL;
    }
    if (fall->at.y < fall->radius) {
        double rise = fall->radius - c.y;
        fall->at = (struct vector){c.x + direction * sqrt(under.reach * under.reach - rise * rise),
                                   fall->radius, 0};
        fall->against = FLOOR;
    }
}

static struct fall settle(const struct surface *surface, double x, double radius)
{
    const struct set *set = surface->builder->set;
    struct fall fall = {{x, INFINITY, 0}, radius, NO_SUPPORT, NO_SUPPORT};
    drop(surface, &fall);
    for (int rolls = 0; fall.on != FLOOR && rolls < 50; rolls++) {
        roll(surface, &fall);
        if (fall.against == NO_SUPPORT) {
            drop(surface, &fall);
            continue;
        }
        const struct vector on = minus(centre_of(set, (size_t)fall.on), fall.at),
                            against = minus(centre_of(set, (size_t)fall.against), fall.at);
        /* It is held from both sides, or wedged under an overhang. */
        if (fall.against < WALLS || on.x * against.x <= 0 || against.y >= 0)
            break;
        fall.on = fall.against;
        fall.against = NO_SUPPORT;
    }
    return fall;
}

static void add_support(const struct surface *surface, uint32_t disc, const struct fall *fall,
                        int64_t other)
{
    if (other < WALLS && surface->stack[other]) {
        const struct vector normal = {other == LEFT_WALL ? 1 : -1, 0, 0};
        add_contact_at(surface->builder, disc, surface->stack[other] + (uint32_t)fall->at.y, normal,
                       plus_times(fall->at, -fall->radius, normal));
    } else {
        add_disc_contact(surface->builder, disc, (uint32_t)other, other < WALLS);
    }
}

static void forget_buried(const struct surface *surface)
{
    uint32_t *marks = builder_marks(surface->builder);
    if (!marks)
        return;
    for (size_t column = 0; column < surface->columns; column++)
        for (size_t k = 0; k < COLUMN_DEPTH; k++)
            marks[surface->top[column][k]] = 1;
    builder_forget(surface->builder, marks);
    for (size_t column = 0; column < surface->columns; column++)
        for (size_t k = 0; k < COLUMN_DEPTH; k++)
            surface->top[column][k] = marks[surface->top[column][k]];
    free(marks);
}

/* Until the set is done, or a disc would lie above that height. Sweeping from side to side keeps
 * the surface level, and the rows in order. */
static void fill(struct surface surface, double height)
{
    struct builder *builder = surface.builder;
    surface.columns = (size_t)(surface.width / column_width) + 1;
    surface.top = calloc(surface.columns, sizeof *surface.top);
    builder->failed |= !surface.top;
    for (double x = 0; !builder_done(builder);) {
        const double radius = random_between(&builder->random, least_radius, most_radius);
        const struct fall fall =
            settle(&surface, surface.left + fmin(fmax(x, radius), surface.width - radius), radius);
        if (fall.at.y >= height)
            break;
        const uint32_t disc = add_disc(builder, fall.at, radius);
        add_support(&surface, disc, &fall, fall.on);
        if (fall.against != NO_SUPPORT)
            add_support(&surface, disc, &fall, fall.against);
        uint32_t *top = surface.top[column_of(&surface, fall.at.x)];
        memmove(top + 1, top, (COLUMN_DEPTH - 1) * sizeof *top);
        top[0] = disc;
        x += random_between(&builder->random, 0.5, 1.5);
        x = x > surface.width ? x - surface.width : x;
        forget_buried(&surface);
    }
    free(surface.top);
}

/* It is square, but a step is at most 20 deep. */
void build_pile(struct builder *builder)
{
    const double side = floor(sqrt((double)builder->wanted / 2)) + 3;
    const double depth = builder->is_step ? fmin(side, 20) : side,
                 width = floor(side * side / depth);
    builder_begin(builder, builder->wanted / 2 + (size_t)width);
    add_bin(builder, width, 2 * depth);
    fill((struct surface){builder, .width = width}, INFINITY);
}

/* Returns the lowest. Each box stands on end, so that a reader who takes it for a capsule finds it
 * no wider than it is. */
static uint32_t add_stack(struct builder *builder, double left, uint32_t boxes)
{
    const uint32_t lowest = (uint32_t)builder->set->bodies;
    for (uint32_t k = 0; k < boxes && !builder_done(builder); k++) {
        const uint32_t box =
            add_capsule(builder, (struct vector){left + 0.5, k + 0.5, 0}, 0.5, 1, 1, 1.0 / 6);
        builder->set->shape[SHAPE_ANGLE][box] = PI / 2;
        for (int corner = 0; corner < 2; corner++)
            add_contact_at(builder, box, k > 0 ? box - 1 : FLOOR, unit_along(1),
                           (struct vector){left + corner, k, 0});
    }
    return lowest;
}

/* A heap in bays, between stacks of boxes. A bay takes about nine discs for each box of a stack. */
void build_mixed(struct builder *builder)
{
    const uint32_t depth = (uint32_t)fmin(sqrt((double)builder->wanted) / 8 + 2, 20);
    struct set *set = builder->set;
    struct surface bay = {builder, .left = 1, .width = 9.5};
    builder_begin(builder, builder->wanted / 2 + depth);
    builder->failed |=
        !set_reserve_contacts(set, builder->wanted, ARM_COLUMNS & space_2d.contact_columns);
    add_capsule(builder, ORIGIN, 0, 0, INFINITY, INFINITY);
    for (bay.stack[RIGHT_WALL] = add_stack(builder, 0, depth); !builder_done(builder);
         bay.left += bay.width + 1) {
        bay.stack[LEFT_WALL] = bay.stack[RIGHT_WALL];
        bay.stack[RIGHT_WALL] = add_stack(builder, bay.left + bay.width, depth);
        fill(bay, depth);
    }
    if (!builder->failed) /* the arms are from its centre, which must stay */
        set->shape[SHAPE_LENGTH][FLOOR] = 2 * bay.left;
}

void build_heavy(struct builder *builder)
{
    static const double density[] = {1, 10, 100, 1000, 10000, 100000};
    build_pile(builder);
    struct set *set = builder->set;
    for (size_t body = WALLS; !builder->failed && body < set->bodies; body++) {
        double mass = density[random_below(&builder->random, 6)];
        reals_put(set->body[BODY_INV_MASS], body, 1 / mass);
        reals_put(set->body[BODY_INV_INERTIA], body,
                  1 / (mass * shape_gyration_squared(set->shape[SHAPE_RADIUS][body], 0)));
    }
}

/* Copies the discs of a pile that lie inside a circle. Those at its rim touch the drum, whose
 * radius is negative to them because it is hollow. */
static void cut_circle(struct builder *builder, const struct set *pile, uint32_t *row_of)
{
    const double radius = pile->shape[SHAPE_LENGTH][FLOOR] / 2, mass = shape_area(radius, 0) / 10;
    const struct vector middle = {radius, radius, 0};
    const uint32_t drum = add_capsule(builder, middle, radius, 0, mass, mass * radius * radius);
    const struct set *set = builder->set;
    hold_at_rest(builder, drum, true);
    for (size_t body = WALLS, contact = 0; body < pile->bodies && !builder_done(builder); body++) {
        const struct vector at = centre_of(pile, body), inward = minus(middle, at);
        const double own = pile->shape[SHAPE_RADIUS][body], distance = norm(inward),
                     gap = radius - distance - own;
        if (gap >= 0)
            row_of[body] = add_disc(builder, at, own);
        if (gap >= 0 && gap < 2 * most_radius && distance > 0 && !builder->failed) {
            add_round_contact(builder, row_of[body], drum, divided(inward, distance));
            reals_put(set->contact[CONTACT_RA], set->contacts - 1, own + gap);
            reals_put(set->contact[CONTACT_RB], set->contacts - 1, -radius);
        }
        for (; contact < pile->contacts && pile->a[contact] == body; contact++)
            if (row_of[body] && row_of[pile->b[contact]])
                add_disc_contact(builder, row_of[body], row_of[pile->b[contact]], false);
    }
}

void build_drum(struct builder *builder)
{
    struct set pile = {.bodies = 0};
    struct builder source = {
        .set = &pile, .random = builder->random, .wanted = builder->wanted * 7 / 5 + 100};
    build_pile(&source);
    uint32_t *row_of = calloc(pile.bodies + 1, sizeof *row_of);
    builder_begin(builder, builder->wanted * 5 / 9);
    builder->failed |= source.failed || !row_of;
    if (!builder->failed)
        cut_circle(builder, &pile, row_of);
    free(row_of);
    set_release(&pile);
}

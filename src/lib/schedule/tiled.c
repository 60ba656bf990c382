/* Several passes over a run of tiles while it is in cache.
 *
 * A tile may take its next pass once the neighbours that go before it have taken that pass, and the
 * others the pass before. Each thread runs the earliest such tile of its own part, so a front moves
 * along the part with the later passes close behind it. A thread that can run none of its own takes
 * one from another part.
 *
 * The overflow is like a tile that goes before all those outside the interior, and that only the
 * leader may run. Fronts start there, so it takes all their passes while they are still near. */
#include "schedule.h"

#include <math.h>

/* A tile's counter is twice its passes done, plus RUNNING. */
enum { RUNNING = 1, PASS_DONE = 2 };

/* In a graph with no locality all contacts slide into the last few tiles, which run in turn. */
static bool suits(const struct plan *plan, size_t threads)
{
    return plan->bandwidth * FRONTS_IN_A_PART * threads <= plan->bodies;
}

/* The contacts of one layer of bodies, right across the set. */
static size_t front_contacts(const struct plan *plan)
{
    return plan->bandwidth * plan->contacts / (plan->bodies + 1);
}

/* About as thick as a sweep reaches: five fronts, or five rows of a square packing if that is less.
 * From a thinner tile most contacts would have to wait for a later one, and thicker ones outgrow
 * the cache. In 3D a single front may be more than that, but a thinner tile saves nothing. */
static size_t usual_tile(const struct plan *plan, size_t threads)
{
    const size_t least = 2048, most = 32768, share = plan->contacts / threads / 2 + 1;
    const size_t front = front_contacts(plan), rows = (size_t)(8 * sqrt((double)plan->contacts));
    size_t contacts = 5 * front < rows ? 5 * front : rows;
    contacts = contacts < least ? least : contacts > most ? most : contacts;
    contacts = contacts < front ? front : contacts;
    return threads > 1 && share < contacts ? share : contacts;
}

/* A smaller tile is mostly padding. A thinner one has ever more neighbours as the set grows, and
 * the search for a tile that is ready costs the square of their count. */
static size_t least_tile(const struct plan *plan)
{
    const size_t least = 64, thinnest = front_contacts(plan) / 4;
    return thinnest > least ? thinnest : least;
}

static bool arrange(struct plan *plan, size_t threads, size_t tile_contacts)
{
    const size_t wanted = tile_contacts ? tile_contacts : usual_tile(plan, threads),
                 least = least_tile(plan);
    return plan_arrange_by_tile(plan, threads, wanted > least ? wanted : least);
}

static struct range range_of(struct span span, size_t offset)
{
    return (struct range){offset + span.begin, offset + span.end};
}

static void visit_batches(const struct plan *plan, struct part *part, const struct visitor *visitor,
                          int pass, struct span batches)
{
    for (size_t k = batches.begin; k < batches.end; k++)
        visitor->visit(visitor, part, pass, plan->batches[k]);
}

static void visit_tile(const struct plan *plan, struct part *part, const struct visitor *visitor,
                       int pass, const struct tile *tile)
{
    if (pass == 0 && visitor->visit_rows)
        visitor->visit_rows(visitor, part,
                            range_of(span_within(tile->rows, plan->interior.rows), 0));
    if (visitor->visit_bodies) {
        visitor->visit_bodies(visitor, pass,
                              range_of(span_within(tile->own_bodies, plan->interior.bodies), 0));
        visitor->visit_bodies(visitor, pass,
                              range_of(tile->wall_copies, plan_first_wall_copy(plan)));
    }
    visit_batches(plan, part, visitor, pass, tile->batches);
}

/* Each part has a cache line after the tiles' counters, and the overflow has the next. */
static atomic_uint *lone_counter(const struct schedule_context *context, size_t line)
{
    return &context
                ->counters[context->plan->tiles + (line + 1) * (CACHE_LINE / sizeof(atomic_uint))];
}

static atomic_uint *overflow_counter(const struct schedule_context *context)
{
    return lone_counter(context, context->plan->parts);
}

static bool neighbours_are_ready(const struct schedule_context *context, size_t index,
                                 unsigned counter)
{
    const struct tile *tiles = context->plan->tile, *own = &tiles[index];
    /* From the front backwards, for the one that holds a tile up is mostly the furthest ahead. */
    const struct span all = own->neighbours;
    for (size_t step = 0; step < all.end - all.begin; step++) {
        const size_t k = own->part % 2 ? all.begin + step : all.end - 1 - step;
        const struct tile *other = &tiles[k];
        /* Two parts share no bodies but through their seam, and nor do two seams. */
        const bool related = other->turn == SEAM_TURN || own->turn == SEAM_TURN
                                 ? other->turn != own->turn
                                 : other->part == own->part;
        if (related && other->bodies.begin <= own->bodies.end &&
            own->bodies.begin <= other->bodies.end &&
            !has_reached(&context->counters[k],
                         counter + (other->turn < own->turn ? PASS_DONE : 0)))
            return false;
    }
    return true;
}

/* The most passes that one front should carry. */
static size_t deepest_front(const struct schedule_context *context)
{
    const struct plan *plan = context->plan;
    const size_t least = 4;
    if (plan->slots / plan->parts <= context->near_contacts)
        return 1;
    size_t contacts_per_pass = (plan->reach ? plan->reach : 1) * (plan->slots / plan->tiles + 1);
    size_t depth = context->near_contacts / contacts_per_pass;
    if (depth < least)
        depth = context->far_contacts / contacts_per_pass;
    return depth < least ? least : depth;
}

/* A traversal is one front's way along a part and its seams, with `depth` passes behind it. */
struct traversals {
    const struct schedule_context *context;
    const struct visitor *visitor;
    struct part *part;
    struct range own_parts;
    size_t depth;
};

/* The best comes first. */
enum search { RAN_A_TILE, NONE_IS_READY, ALL_ARE_DONE };

static bool is_ready(const struct traversals *all, size_t index, unsigned counter)
{
    const struct span interior = all->context->plan->interior.tiles;
    return (!all->visitor->visit_overflow || (index >= interior.begin && index < interior.end) ||
            has_reached(overflow_counter(all->context), counter + PASS_DONE)) &&
           neighbours_are_ready(all->context, index, counter);
}

/* Runs the earliest tile of a part that is ready, among the first `sight` that have passes to take.
 */
static enum search run_a_tile(const struct traversals *all, size_t owner, size_t sight)
{
    const struct plan *plan = all->context->plan;
    const size_t first = plan->part[owner].begin - (owner > 0),
                 count = plan->part[owner].end + (owner + 1 < plan->parts) - first;
    const size_t passes = (size_t)all->visitor->passes;
    /* How many tiles of all the traversals are known to be behind it. Any earlier value would do.
     */
    atomic_uint *behind = lone_counter(all->context, owner);
    size_t passed = atomic_load_explicit(behind, memory_order_relaxed), seen = 0;
    for (size_t place = passed % count, done = passed / count * all->depth;
         done < passes && seen < sight && seen < count;) {
        const size_t index = first + (owner % 2 ? count - 1 - place : place);
        const size_t limit = done + all->depth < passes ? done + all->depth : passes;
        atomic_uint *counter = &all->context->counters[index];
        unsigned state = atomic_load_explicit(counter, memory_order_relaxed);
        if (state / PASS_DONE >= limit && seen == 0) {
            atomic_store_explicit(behind, (unsigned)++passed, memory_order_relaxed);
        } else if (state / PASS_DONE < limit && !(state & RUNNING) && is_ready(all, index, state) &&
                   atomic_compare_exchange_strong_explicit(counter, &state, state + RUNNING,
                                                           memory_order_acquire,
                                                           memory_order_relaxed)) {
            visit_tile(plan, all->part, all->visitor, (int)(state / PASS_DONE), &plan->tile[index]);
            atomic_store_explicit(counter, state + PASS_DONE, memory_order_release);
            all->part->step++;
            return RAN_A_TILE;
        } else {
            seen++;
        }
        if (++place == count) {
            place = 0;
            done += all->depth;
        }
    }
    return seen > 0 ? NONE_IS_READY : ALL_ARE_DONE;
}

static enum search better(enum search a, enum search b)
{
    return a < b ? a : b;
}

/* A thread has one part, or two. Neighbouring threads take their two in opposite orders, and so
 * reach the seam between them together. */
static struct range own_parts(const struct plan *plan, const struct part *part)
{
    const size_t each = plan->parts > (size_t)part->share.size ? 2 : 1,
                 first = each * (size_t)part->share.index;
    return (struct range){first, first + each < plan->parts ? first + each : plan->parts};
}

static enum search run_own_tile(const struct traversals *all, size_t sight)
{
    const struct range own = all->own_parts;
    enum search found = ALL_ARE_DONE;
    for (size_t k = 0; own.begin + k < own.end && found != RAN_A_TILE; k++)
        found = better(
            found,
            run_a_tile(all, all->part->share.index % 2 ? own.begin + k : own.end - 1 - k, sight));
    return found;
}

/* The nearest parts come first, and its own before all. */
static enum search steal_a_tile(const struct traversals *all, size_t sight)
{
    const size_t parts = all->context->plan->parts, own = all->own_parts.begin % parts;
    enum search found = ALL_ARE_DONE;
    for (size_t k = 0; k < parts && found != RAN_A_TILE; k++)
        found =
            better(found, run_a_tile(all, (k % 2 ? own + (k + 1) / 2 : own + parts - k / 2) % parts,
                                     sight));
    return found;
}

/* The first tile outside the interior that has not come so far, or null. */
static const struct tile *late_tile(const struct schedule_context *context, unsigned counter)
{
    const struct plan *plan = context->plan;
    for (size_t k = 0;; k++) {
        k = k == plan->interior.tiles.begin ? plan->interior.tiles.end : k;
        if (k == plan->tiles)
            return NULL;
        if (!has_reached(&context->counters[k], counter))
            return &plan->tile[k];
    }
}

/* Runs the overflow, or else a tile that brings that nearer. Other ranks may be waiting for it. */
static enum search serve_overflow(const struct traversals *all)
{
    const struct visitor *visitor = all->visitor;
    atomic_uint *counter = overflow_counter(all->context);
    const unsigned state = atomic_load_explicit(counter, memory_order_relaxed);
    if (!visitor->visit_overflow || (int)(state / PASS_DONE) == visitor->passes)
        return ALL_ARE_DONE;
    const struct tile *late = late_tile(all->context, state);
    if (late && late->part >= all->own_parts.begin && late->part < all->own_parts.end)
        return better(NONE_IS_READY, run_a_tile(all, late->part, SIZE_MAX));
    if (late || all->part->is_on_follower)
        return NONE_IS_READY;
    visitor->visit_overflow(visitor, all->part, (int)(state / PASS_DONE));
    atomic_store_explicit(counter, state + PASS_DONE, memory_order_release);
    all->part->step++;
    return RAN_A_TILE;
}

static bool run(const struct schedule_context *context, struct part *part,
                const struct visitor *visitor)
{
    const struct plan *plan = context->plan;
    const size_t passes = (size_t)visitor->passes, deepest = deepest_front(context);
    const size_t count = (passes + deepest - 1) / deepest;
    const struct traversals all = {context, visitor, part, own_parts(plan, part),
                                   (passes + count - 1) / count};
    /* Further ahead than this, a front's tiles would leave the cache before the later passes came.
     */
    const size_t sight = deepest == 1 ? SIZE_MAX : (all.depth + 1) * (plan->reach + 1);
    for (;;) {
        const enum search overflow = serve_overflow(&all);
        enum search found = overflow == RAN_A_TILE ? overflow : run_own_tile(&all, sight);
        /* What fits in its owner's cache is best left there. */
        if (found == ALL_ARE_DONE && deepest == 1)
            return overflow == ALL_ARE_DONE;
        if (found == ALL_ARE_DONE || (found == NONE_IS_READY && part->may_steal)) {
            found = steal_a_tile(&all, sight);
            if (found == NONE_IS_READY && part->may_steal)
                found = steal_a_tile(&all, SIZE_MAX);
        }
        if (found != RAN_A_TILE)
            return better(found, overflow) == ALL_ARE_DONE;
    }
}

static void visit_own(const struct schedule_context *context, struct part *part,
                      const struct visitor *visitor)
{
    const struct plan *plan = context->plan;
    const struct range own = own_parts(plan, part);
    if (own.begin >= own.end)
        return;
    const size_t last = plan->part[own.end - 1].end - (own.end == plan->parts);
    visit_batches(plan, part, visitor, 0,
                  (struct span){plan->tile[plan->part[own.begin].begin].batches.begin,
                                plan->tile[last].batches.end});
}

const struct schedule schedule_tiled = {"tiled",   suits, arrange,      run,
                                        visit_own, true,  deepest_front};

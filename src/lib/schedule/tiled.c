/* Several passes over a run of tiles while it is in cache.
 *
 * Each thread owns a part: a run of tiles. A front moves along it, and each later pass follows
 * `reach` turns behind the one before, which is as far as a pass can carry a change. At a seam a
 * tile waits for the tiles of other parts that may share its bodies, and for no others.
 *
 * Nobody waits in a circle: every member runs its tasks in one global order (front, then pass,
 * then part), and every task that a tile waits for comes earlier in that order. */
#include "schedule.h"

/* In a graph with no locality all contacts slide into the last few tiles, which run in turn. */
static bool suits(const struct plan *plan, size_t threads)
{
    const size_t fronts_in_a_part = 8;
    return plan->bandwidth * fronts_in_a_part * threads <= plan->bodies;
}

/* About as thick as a sweep reaches. A thinner tile would fetch the same bodies as its neighbours.
 */
static size_t usual_tile(const struct plan *plan, size_t threads)
{
    const size_t fronts = 4, least = 2048, most = 32768, share = plan->contacts / threads / 4 + 1;
    size_t contacts = fronts * plan->bandwidth * plan->contacts / (plan->bodies + 1);
    contacts = contacts < least ? least : contacts > most ? most : contacts;
    return threads > 1 && share < contacts ? share : contacts;
}

static bool order(struct plan *plan, size_t threads, size_t tile_contacts)
{
    return plan_order_by_tile(plan, threads,
                              tile_contacts ? tile_contacts : usual_tile(plan, threads));
}

static void visit_tile(const struct plan *plan, struct visitor visitor, int pass, size_t tile)
{
    for (size_t k = plan->tile[tile].first_batch; k < plan->tile[tile].end_batch; k++)
        visitor.visit(visitor.context, pass, plan->batches[k], false);
}

/* Two tiles that share a body lie within `reach` strips of it, and within `reach` turns. */
static void await_neighbours(const struct schedule_context *context, struct member *self,
                             size_t part, size_t turn, int pass)
{
    const struct plan *plan = context->plan;
    const size_t per_part = plan->tiles / plan->parts, span = 2 * plan->reach;
    const size_t tile = plan_tile_at(plan, part, turn);
    for (size_t other = tile > span ? tile - span : 0; other <= tile + span && other < plan->tiles;
         other++) {
        size_t other_part = other / per_part;
        if (other_part == part) {
            other = (part + 1) * per_part - 1;
            continue;
        }
        size_t other_turn = plan_tile_turn(plan, other);
        if (other_turn > turn + plan->reach || turn > other_turn + plan->reach ||
            plan->tile[other].lowest > plan->tile[tile].highest ||
            plan->tile[tile].lowest > plan->tile[other].highest)
            continue;
        bool goes_first = other_turn < turn || (other_turn == turn && other_part < part);
        team_await(self, &context->passes_done[other], (unsigned)pass + goes_first);
    }
}

static void run_front(const struct schedule_context *context, struct member *self,
                      struct visitor visitor, int first, int last)
{
    const struct plan *plan = context->plan;
    const size_t turns = plan->tiles / plan->parts;
    const size_t fronts = turns + (size_t)(last - first - 1) * plan->reach;
    for (size_t front = 0; front < fronts; front++) {
        for (int pass = first; pass < last; pass++) {
            size_t lag = (size_t)(pass - first) * plan->reach;
            if (lag > front || front - lag >= turns)
                continue;
            /* A team smaller than planned shares the parts out. */
            for (size_t part = (size_t)self->index; part < plan->parts;
                 part += (size_t)self->size) {
                size_t tile = plan_tile_at(plan, part, front - lag);
                if (self->size > 1)
                    await_neighbours(context, self, part, front - lag, pass);
                visit_tile(plan, visitor, pass, tile);
                atomic_store_explicit(&context->passes_done[tile], (unsigned)pass + 1,
                                      memory_order_release);
            }
        }
    }
}

/* How many passes fit in a cache at once: the core's own if that is worth having, or else the last.
 * The overflow ties far tiles together in each pass, and a part that fits whole gains nothing. */
static int deepest_front(const struct schedule_context *context)
{
    const struct plan *plan = context->plan;
    const size_t least = 3, most = 64;
    if (plan->overflow.end > 0 || plan->slots / plan->parts <= context->near_contacts)
        return 1;
    size_t contacts_per_pass = (plan->reach ? plan->reach : 1) * (plan->slots / plan->tiles + 1);
    size_t depth = context->near_contacts / contacts_per_pass;
    if (depth < least)
        depth = context->far_contacts / contacts_per_pass;
    return (int)(depth < least ? least : depth > most ? most : depth);
}

static void run(const struct schedule_context *context, struct member *self, struct visitor visitor,
                int first, int last)
{
    const int deepest = deepest_front(context);
    while (first < last) {
        int fronts = (last - first + deepest - 1) / deepest;
        int depth = (last - first + fronts - 1) / fronts;
        run_overflow(context->plan, self, visitor, first);
        run_front(context, self, visitor, first, first + depth);
        first += depth;
    }
}

static void visit_own(const struct schedule_context *context, const struct member *self,
                      struct visitor visitor)
{
    const struct plan *plan = context->plan;
    for (size_t part = (size_t)self->index; part < plan->parts; part += (size_t)self->size)
        for (size_t turn = 0; turn < plan->tiles / plan->parts; turn++)
            visit_tile(plan, visitor, 0, plan_tile_at(plan, part, turn));
}

const struct schedule schedule_tiled = {"tiled", suits, order, run, visit_own, true};

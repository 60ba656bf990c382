/* Several passes over a run of tiles while it is in cache.
 *
 * Each part is a run of tiles. A front moves along it, and each later pass follows
 * `reach` turns behind the one before, which is as far as a pass can carry a change. At a seam a
 * tile waits for the tiles of other parts that may share its bodies, and for no others.
 *
 * Nobody waits in a circle: every part runs its tasks in one global order (front, then pass,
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

static bool arrange(struct plan *plan, size_t threads, size_t tile_contacts)
{
    return plan_arrange_by_tile(plan, threads,
                                tile_contacts ? tile_contacts : usual_tile(plan, threads));
}

static void visit_tile(const struct plan *plan, struct part *part, const struct visitor *visitor,
                       int pass, size_t tile)
{
    for (size_t k = plan->tile[tile].first_batch; k < plan->tile[tile].end_batch; k++)
        visitor->visit(visitor, part, pass, plan->batches[k]);
}

/* No tile touches a strip before that strip's own tile does, and by then the pass before has left
 * it. So work on the bodies needs no lag of its own. */
static void visit_bodies(const struct plan *plan, const struct visitor *visitor, int pass,
                         size_t tile)
{
    const size_t begin = tile * plan->strip_bodies, end = begin + plan->strip_bodies;
    const size_t copies = plan_first_wall_copy(plan);
    visitor->visit_bodies(visitor, pass,
                          (struct range){begin, end < plan->bodies ? end : plan->bodies});
    visitor->visit_bodies(visitor, pass,
                          (struct range){copies + plan->tile[tile].first_wall_copy,
                                         copies + plan->tile[tile].end_wall_copy});
}

/* Two tiles that share a body lie within `reach` strips of it, and within `reach` turns. */
static bool neighbours_are_ready(const struct schedule_context *context, size_t part, size_t turn,
                                 int pass)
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
        if (!has_reached(&context->passes_done[other], (unsigned)pass + goes_first))
            return false;
    }
    return true;
}

/* The most passes that one front should carry. */
static size_t deepest_front(const struct schedule_context *context)
{
    const struct plan *plan = context->plan;
    const size_t least = 3;
    if (plan->slots / plan->parts <= context->near_contacts)
        return 1;
    size_t contacts_per_pass = (plan->reach ? plan->reach : 1) * (plan->slots / plan->tiles + 1);
    size_t depth = context->near_contacts / contacts_per_pass;
    if (depth < least)
        depth = context->far_contacts / contacts_per_pass;
    return depth < least ? least : depth;
}

/* A traversal is one front's way along the part, with `depth` passes behind it. */
static bool run(const struct schedule_context *context, struct part *part,
                const struct visitor *visitor)
{
    const struct plan *plan = context->plan;
    const size_t index = (size_t)part->share.index, turns = plan->tiles / plan->parts;
    const size_t passes = (size_t)visitor->passes, deepest = deepest_front(context);
    const size_t traversals = (passes + deepest - 1) / deepest;
    const size_t depth = (passes + traversals - 1) / traversals;
    const size_t fronts = turns + (depth - 1) * plan->reach;
    for (; part->step < traversals * fronts * depth; part->step++) {
        const size_t behind = part->step % depth, front = part->step / depth % fronts;
        const size_t pass = part->step / depth / fronts * depth + behind;
        const size_t lag = behind * plan->reach;
        if (pass >= passes || lag > front || front - lag >= turns)
            continue;
        if (plan->parts > 1 && !neighbours_are_ready(context, index, front - lag, (int)pass))
            return false;
        const size_t tile = plan_tile_at(plan, index, front - lag);
        if (visitor->visit_bodies)
            visit_bodies(plan, visitor, (int)pass, tile);
        visit_tile(plan, part, visitor, (int)pass, tile);
        atomic_store_explicit(&context->passes_done[tile], (unsigned)pass + 1,
                              memory_order_release);
    }
    return true;
}

static void visit_own(const struct schedule_context *context, struct part *part,
                      const struct visitor *visitor)
{
    const struct plan *plan = context->plan;
    for (size_t turn = 0; turn < plan->tiles / plan->parts; turn++)
        visit_tile(plan, part, visitor, 0, plan_tile_at(plan, (size_t)part->share.index, turn));
}

const struct schedule schedule_tiled = {"tiled", suits, arrange, run, visit_own, true, true};

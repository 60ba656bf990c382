/* Which contacts take part in a step's bounce, as the reference works it out for itself. */
#include "reference.h"

#include <math.h>
#include <stdlib.h>

enum grouping { ISLAND, CLUSTER };

/* All but the first two count only at the root of an island or a cluster. */
struct node {
    size_t parent[2];
    bool bounces;
    bool island_bounces;
    size_t island_bodies, manifolds, bouncing;
    struct reference_manifold *first;
};

static struct node *root_of(struct node *nodes, enum grouping grouping, size_t body)
{
    while (nodes[body].parent[grouping] != body)
        body = nodes[body].parent[grouping] = nodes[nodes[body].parent[grouping]].parent[grouping];
    return &nodes[body];
}

/* A fixed body joins nothing, so the other stands for both. */
static size_t end_of(const struct set *set, const struct reference_manifold *manifold, bool second)
{
    const uint32_t ends[] = {set->a[*manifold->rows], set->b[*manifold->rows]};
    return ends[second != set_is_fixed(set, ends[second])];
}

static void join(const struct set *set, struct node *nodes, enum grouping grouping,
                 const struct reference_manifold *manifold)
{
    const size_t a = end_of(set, manifold, false), b = end_of(set, manifold, true);
    if (!set_is_fixed(set, a))
        root_of(nodes, grouping, a)->parent[grouping] =
            (size_t)(root_of(nodes, grouping, b) - nodes);
}

static bool is_in_small_island(struct node *nodes, size_t body)
{
    const struct node *island = root_of(nodes, ISLAND, body);
    return island->island_bounces && island->island_bodies <= 16;
}

static bool takes_part(const struct set *set, struct node *nodes,
                       const struct reference_manifold *manifold)
{
    const size_t a = end_of(set, manifold, false), b = end_of(set, manifold, true);
    return manifold->passed_on || nodes[a].bounces || nodes[b].bounces ||
           is_in_small_island(nodes, a);
}

bool reference_clusters(const struct set *set, struct reference_manifold *manifolds, size_t count)
{
    struct node *nodes = calloc(set->bodies + 1, sizeof *nodes);
    if (!nodes)
        return false;
    for (size_t body = 0; body < set->bodies; body++)
        nodes[body].parent[ISLAND] = nodes[body].parent[CLUSTER] = body;
    for (size_t k = 0; k < count; k++) {
        join(set, nodes, ISLAND, &manifolds[k]);
        nodes[end_of(set, &manifolds[k], false)].bounces |= manifolds[k].bounces;
        nodes[end_of(set, &manifolds[k], true)].bounces |= manifolds[k].bounces;
    }
    for (size_t body = 0; body < set->bodies; body++) {
        root_of(nodes, ISLAND, body)->island_bodies++;
        root_of(nodes, ISLAND, body)->island_bounces |= nodes[body].bounces;
    }
    for (size_t k = 0; k < count; k++)
        if (takes_part(set, nodes, &manifolds[k]))
            join(set, nodes, CLUSTER, &manifolds[k]);
    for (size_t k = count; k-- > 0;) {
        if (!takes_part(set, nodes, &manifolds[k]))
            continue;
        struct node *cluster = root_of(nodes, CLUSTER, end_of(set, &manifolds[k], false));
        manifolds[k].next = cluster->first;
        cluster->first = &manifolds[k];
        cluster->manifolds++;
        cluster->bouncing += manifolds[k].bounces;
    }
    for (size_t body = 0; body < set->bodies; body++) {
        const struct node *cluster = &nodes[body];
        if (cluster->bouncing == 0)
            continue;
        const double updates =
            fmax(16 * (double)cluster->bouncing, is_in_small_island(nodes, body) ? 1024 : 0);
        cluster->first->most_sweeps = (int)fmin(fmax(updates / (double)cluster->manifolds, 4), 256);
    }
    free(nodes);
    return true;
}

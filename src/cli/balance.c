#include "balance.h"

#include "suite/scene/statics/accuracy.h"

#include <stdio.h>

/* It is 0 if a loaded contact is rigid. */
static double residual_needed(const struct set *set, const struct balance *balance)
{
    return balance->loaded == 0 ? INFINITY
                                : residual_to_settle(balance->least_compliance,
                                                     balance->mean_normal * set->kick_time);
}

static bool is_settled(const struct set *set, const struct balance *balance, double residual)
{
    const double needed = residual_needed(set, balance);
    return needed > 0 && !(residual > needed); /* pairs have none */
}

json_t *describe_balance(const struct set *set, const struct balance *balance, double residual)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:b}", "dt",
                     json_number(set->kick_time), "loaded_contacts", json_count(balance->loaded),
                     "sliding_contacts", json_count(balance->sliding), "mean_normal_force",
                     json_number(balance->mean_normal), "weight", json_number(balance->weight),
                     "support", json_number(balance->support), "at_rest", balance->moving == 0,
                     "moving_bodies", json_count(balance->moving), "unheld_bodies",
                     json_count(balance->unheld), "compliance",
                     json_number(balance->least_compliance), "settled_by_compliance",
                     is_settled(set, balance, residual));
}

static void print_rest(const struct balance *balance)
{
    if (balance->moving == 0) {
        puts("at rest   yes");
    } else {
        printf("at rest   no: %zu of %zu bodies move at over %g%% of the speed of free fall",
               balance->moving, balance->bodies, 100 * SHARE_AT_REST);
        printf(balance->unheld > 0 ? ", and nothing holds %zu\n" : "\n", balance->unheld);
    }
    if (balance->give > 0.01)
        printf("          the contacts give way, so inertia takes %.2g%% of the weight; try "
               "--compliance auto\n",
               100 * balance->give);
}

static void print_uniqueness(const struct set *set, const struct balance *balance, double residual)
{
    if (balance->loaded == 0)
        return;
    if (is_settled(set, balance, residual))
        printf(
            "unique    nearly: a compliance of %g settles the forces, as far as friction allows\n",
            balance->least_compliance);
    else if (balance->least_compliance > 0)
        printf(
            "unique    not yet: a compliance of %g settles the forces only at --tolerance %.1g\n",
            balance->least_compliance, residual_needed(set, balance) / 2);
    else
        puts("unique    no: rigid contacts may bear the load in many ways, and each method finds "
             "its own; give --compliance auto");
}

void print_balance(const struct set *set, const struct balance *balance, double residual)
{
    printf("forces    %zu contacts are loaded", balance->loaded);
    if (balance->loaded > 0)
        printf(", with a mean normal force of %.3g, and %.1f%% of them slide", balance->mean_normal,
               100 * (double)balance->sliding / (double)balance->loaded);
    putchar('\n');
    if (balance->weight > 0) {
        printf("support   fixed bodies bear %.4g, which is %.1f%% of the weight of %.4g\n",
               balance->support, 100 * balance->support / balance->weight, balance->weight);
        print_rest(balance);
    }
    print_uniqueness(set, balance, residual);
}

#include "gravity.h"

#include "motion.h"

bool kick_with_gravity(struct set *set, double gravity, double dt, bool *replaced,
                       struct failure *failure)
{
    const double kick = set_round(set, -gravity * dt) + 0.0;
    const double old_kick = -gravity * (set_dt(set) > 0 ? set_dt(set) : dt);
    if (!isfinite(kick))
        return FAIL(failure, "gravity times the step overflows %s precision",
                    precision_name(set->precision));
    if (!set_reserve_bodies(set, set->bodies, 0, COLUMN(upward_kick(set))))
        return FAIL(failure, "out of memory");
    *replaced = false;
    EACH_COLUMN (k, KICK_COLUMNS) {
        for (size_t body = 0; reals_present(set->body[k]) && body < set->bodies; body++) {
            const double own = set_body_value(set, k, body);
            /* A set that was widened has the kick to single precision only. */
            *replaced |= own != 0 && !(k == upward_kick(set) && (float)own == (float)old_kick);
            reals_put(set->body[k], body, k == upward_kick(set) ? kick : 0);
        }
    }
    return true;
}

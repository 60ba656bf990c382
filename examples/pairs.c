/* A batch of independent impacts: one disc thrown at a floor, ever more obliquely. */
#include <carom.h>

#include <stdio.h>

enum { THROWS = 6 };

int main(void)
{
    const float zero = 0, one = 1, inv_inertia = 2, friction = 0.25f, restitution = 0.5f;
    float vx[THROWS], vy[THROWS], omega[THROWS], jn[THROWS], jt[THROWS];
    for (int k = 0; k < THROWS; k++) {
        vx[k] = 1.5f * (float)k;
        vy[k] = -4;
    }

    carom_bodies discs = {
        .size = sizeof discs,
        .count = THROWS,
        .vx = CAROM_ARRAY(vx),
        .vy = CAROM_ARRAY(vy),
        .inv_mass = CAROM_SHARED(&one),
        .inv_inertia = CAROM_SHARED(&inv_inertia),
        .out_vx = CAROM_ARRAY(vx),
        .out_vy = CAROM_ARRAY(vy),
        .out_omega = CAROM_ARRAY(omega),
    };
    carom_bodies ground = {
        .size = sizeof ground,
        .count = THROWS,
        .inv_mass = CAROM_SHARED(&zero),
        .inv_inertia = CAROM_SHARED(&zero),
    };
    carom_contacts contacts = {
        .size = sizeof contacts,
        .count = THROWS,
        .nx = CAROM_SHARED(&zero),
        .ny = CAROM_SHARED(&one),
        .ra = CAROM_SHARED(&one),
        .rb = CAROM_SHARED(&zero),
        .friction = CAROM_SHARED(&friction),
        .restitution = CAROM_SHARED(&restitution),
        .out_jn = CAROM_ARRAY(jn),
        .out_jt = CAROM_ARRAY(jt),
    };
    carom_pairs pairs = {.size = sizeof pairs, .a = &discs, .b = &ground, .contacts = &contacts};

    carom_solver *solver = NULL;
    carom_status status = carom_create(&solver);
    if (status == CAROM_OK)
        status = carom_solve_pairs(solver, &pairs, NULL);
    if (status != CAROM_OK)
        fprintf(stderr, "pairs: %s\n",
                solver ? carom_last_error(solver)->message : carom_status_text(status));
    carom_destroy(solver);

    for (int k = 0; k < THROWS && status == CAROM_OK; k++)
        printf("vx %.1f -> v (%.2f, %.2f), omega %.2f, Jn %.2f, Jt %.2f\n", 1.5 * k, vx[k], vy[k],
               omega[k], jn[k], jt[k]);
    return status != CAROM_OK;
}

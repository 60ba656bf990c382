// A ball bounces off the floor, from C++.
#include <carom.h>

#include <cstdio>
#include <memory>
#include <vector>

int main()
{
    struct Body {
        double vy, inv_mass, inv_inertia;
    };
    std::vector<Body> world = {{0, 0, 0}, {-2, 1, 2}};
    const int ball = 1, floor = 0;
    const float zero = 0, one = 1, restitution = 0.5f;

    carom_bodies bodies{};
    bodies.size = sizeof bodies;
    bodies.count = world.size();
    bodies.vy = CAROM_MEMBER(world.data(), vy);
    bodies.inv_mass = CAROM_MEMBER(world.data(), inv_mass);
    bodies.inv_inertia = CAROM_MEMBER(world.data(), inv_inertia);
    bodies.out_vy = CAROM_MEMBER(world.data(), vy);

    carom_contacts contacts{};
    contacts.size = sizeof contacts;
    contacts.count = 1;
    contacts.a = CAROM_SHARED(&ball);
    contacts.b = CAROM_SHARED(&floor);
    contacts.nx = contacts.rb = CAROM_SHARED(&zero);
    contacts.ny = contacts.ra = CAROM_SHARED(&one);
    contacts.restitution = CAROM_SHARED(&restitution);

    carom_solver *made = nullptr;
    if (carom_create(&made) != CAROM_OK)
        return 1;
    const std::unique_ptr<carom_solver, decltype(&carom_destroy)> solver(made, carom_destroy);
    if (carom_plan(made, &bodies, &contacts) != CAROM_OK ||
        carom_solve(made, &bodies, &contacts, nullptr) != CAROM_OK) {
        std::fprintf(stderr, "%s\n", carom_last_error(made)->message);
        return 1;
    }
    std::printf("The ball leaves at %g\n", world[ball].vy);
}

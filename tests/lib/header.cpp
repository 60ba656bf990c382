// carom.h from C++, against the shared library.
#include <carom.h>

#include <cstring>
#include <vector>

int main()
{
    struct Body {
        double vy;
        float inv_mass;
    };
    std::vector<Body> bodies = {{-2, 1}, {0, 0}};
    const float zero = 0, one = 1;
    const std::size_t ball = 0, ground = 1;

    carom_bodies columns = {};
    columns.size = sizeof columns;
    columns.count = bodies.size();
    columns.vy = CAROM_MEMBER(bodies.data(), vy);
    columns.inv_mass = CAROM_MEMBER(bodies.data(), inv_mass);
    columns.inv_inertia = CAROM_SHARED(&zero);
    columns.out_vy = CAROM_MEMBER(bodies.data(), vy);
    carom_contacts contacts = {};
    contacts.size = sizeof contacts;
    contacts.count = 1;
    contacts.a = CAROM_ARRAY(&ball);
    contacts.b = CAROM_ARRAY(&ground);
    contacts.nx = contacts.rb = CAROM_SHARED(&zero);
    contacts.ny = contacts.ra = contacts.restitution = CAROM_SHARED(&one);

    carom_solver *solver = nullptr;
    bool good = carom_create(&solver) == CAROM_OK &&
                carom_plan(solver, &columns, &contacts) == CAROM_OK &&
                carom_solve(solver, &columns, &contacts, nullptr) == CAROM_OK;
    carom_destroy(solver);
    return good && bodies[0].vy == 2 && std::strcmp(carom_version(), PROJECT_VERSION) == 0 ? 0 : 1;
}

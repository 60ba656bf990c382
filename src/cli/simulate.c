/* carom simulate */

#include "cli.h"
#include "suite/formats/table/units.h"
#include "suite/formats/write_set.h"
#include "suite/scene/simulate/trajectory.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { ENERGY, TRAJECTORY, LOGS };

static struct stepping stepping = {
    .dt = NAN, .gravity = NAN, .sweeps = 200, .rolling_resistance = NAN};
static int steps = 1000, every;
static const char *paths[LOGS];

static TAKER(take_scheme)
{
    (void)arguments;
    const int choice = find_choice(option, text, "rigid|soft", failure);
    stepping.soft = choice == 1;
    return choice >= 0;
}

/* clang-format off */
static const struct option options[] = {
    {"scheme", 0, 0, "NAME", "rigid, the default, or soft as in game engines. An option of the other scheme is refused.",
     take_scheme, NO_TARGET, 0, 0},
    {"steps", 0, 0, "N", "How many to take. The default is 1000.", take_whole, OWN(steps), 0, 1e9},
    {"dt", 0, 0, "TIME", "The length of a step, such as 1/60. The default is 0.001 s.",
     take_fraction, OWN(stepping.dt), DBL_MIN, FLT_MAX},
    {"gravity", 0, 0, "G", "Acts along -y, or -z in 3D, in place of the set's own kicks. The default is 9.81 m/s^2.",
     take_real, OWN(stepping.gravity), -FLT_MAX, FLT_MAX},
    {"energy", 0, 0, "FILE", "Write the energy after each step, as CSV.", take_text, OWN(paths[ENERGY]), 0, 0},
    {"trajectory", 0, 0, "FILE", "Write frames as a LAMMPS dump, which OVITO opens.", take_text, OWN(paths[TRAJECTORY]), 0, 0},
    {"every", 0, 0, "N", "The steps between frames. By default there are about 100 frames.", take_whole, OWN(every), 1, 1e9},
    {"tolerance", 0, 0, "SPEED", "Of a rigid step; by default 1e-5 of its largest speed. If it is given, a step that "
     "misses it makes the exit status 1.", take_real, OWN(stepping.tolerance), DBL_MIN, FLT_MAX},
    {"sweeps", 0, 0, "N", "The most in a rigid solve. The default is 200.", take_whole, OWN(stepping.sweeps), 1, CAROM_MAX_SWEEPS},
    {"method", 0, 0, "NAME", "Of a rigid solve: gauss-seidel, the default, or momentum.", take_method, NO_TARGET, 0, 0},
    {"rolling-resistance", 0, 0, "LENGTH", "A soft contact resists rolling with a moment of up to this times its force.",
     take_real, OWN(stepping.rolling_resistance), 0, FLT_MAX},
    END_OF_OPTIONS,
};
/* clang-format on */

static bool options_suit_scheme(const struct arguments *arguments, struct failure *failure)
{
    const char *foreign =
        any_given(arguments, stepping.soft ? "sweeps tolerance method"
                                           : SOFT_STEP_OPTIONS " rolling-resistance ordering");
    if (stepping.soft && arguments->input.tangential_restitution > 0)
        foreign = "tangential-restitution";
    return !foreign ||
           FAIL(failure, "--%s is only for --scheme %s", foreign, stepping.soft ? "rigid" : "soft");
}

/* A set that is a step has its own. */
static bool fill_in_defaults(const struct set *set, const struct arguments *arguments,
                             struct failure *failure)
{
    const bool is_step = procedure_of(set)->moves;
    const struct step_options usual =
        is_step ? set->capture.settings.step : default_step_options_in(set->units);
    struct settings given = arguments->given;
    const struct {
        const char *name;
        double *value, otherwise;
        bool soft;
    } with_units[] = {
        {"dt", &stepping.dt,
         is_step ? set_dt(set) : from_standard_units(0.001, QUANTITY_TIME, set->units), false},
        {"gravity", &stepping.gravity,
         is_step ? gravity_of_step(set)
                 : from_standard_units(9.81, QUANTITY_ACCELERATION, set->units),
         false},
        {"hertz", &given.step.hertz, usual.hertz, true},
        {"push-speed", &given.step.push_speed, usual.push_speed, true},
        {"bounce-speed", &given.step.bounce_speed, usual.bounce_speed, true}};
    char missing[100] = "";
    for (size_t k = 0; k < COUNT_OF(with_units); k++) {
        if (!isnan(*with_units[k].value) || (with_units[k].soft && !stepping.soft))
            continue;
        *with_units[k].value = with_units[k].otherwise;
        if (isnan(with_units[k].otherwise))
            append(missing, sizeof missing, "%s--%s", *missing ? ", " : "", with_units[k].name);
    }
    stepping.settings = settings_for(given, is_step ? set : NULL);
    return !*missing || FAIL(failure,
                             "%s: the defaults are in metres and seconds, and cannot be converted "
                             "to pixels or frames; give %s",
                             arguments->inputs[0], missing);
}

static bool begin(struct world *world, struct set *set, struct arguments *arguments,
                  struct failure *failure)
{
    struct load_options *input = &arguments->input;
    carom_solver *solver = arguments->solver;
    if (arguments->reference)
        return FAIL(failure, "the reference solves one set, and does not step; name a kernel");
    solver_use(solver, selection_latest(&arguments->selection));
    const char *const inputs[] = {
        arguments->inputs[0], arguments->profile ? arguments->profile : getenv("CAROM_PROFILE")};
    if (!options_suit_scheme(arguments, failure) ||
        !outputs_avoid_set(paths, LOGS, arguments->output, failure) ||
        !outputs_are_possible(paths, LOGS, inputs, COUNT_OF(inputs), failure) ||
        !set_spares_input(arguments->output, arguments->inputs[0], failure) ||
        (arguments->output && !write_set_is_possible(arguments->output, failure)))
        return false;
    input->moves = true;
    input->read.is_step = stepping.soft;
    stepping.method = arguments->given.method;
    stepping.gap = isnan(input->gap) ? 0 : input->gap;
    stepping.material[FRICTION] = input->friction;
    stepping.material[RESTITUTION] = input->restitution;
    stepping.material[TANGENTIAL_RESTITUTION] = input->tangential_restitution;
    return load_set(set, arguments->inputs[0], input, failure) &&
           fill_in_defaults(set, arguments, failure) &&
           world_begin(world, set, solver, stepping, failure);
}

/* Returns false once a stream has failed, so that a full disk ends the run. */
static bool write_logs(const struct world *world, const struct output logs[LOGS])
{
    FILE *energy = logs[ENERGY].stream, *frames = logs[TRAJECTORY].stream;
    const size_t interval = every ? (size_t)every : ((size_t)steps + 99) / 100 + (steps == 0);
    if (energy)
        write_energy_row(energy, world);
    if (frames && (world->steps % interval == 0 || world->steps == (size_t)steps))
        write_trajectory_frame(frames, world);
    return !(energy && ferror(energy)) && !(frames && ferror(frames));
}

static bool step_and_write(struct world *world, const char *last_state, struct failure *failure)
{
    struct output logs[LOGS] = {{.stream = NULL}, {.stream = NULL}};
    bool good = true;
    for (size_t k = 0; good && k < LOGS; k++)
        good = !paths[k] || output_open(&logs[k], paths[k], failure);
    while (good && write_logs(world, logs) && world->steps < (size_t)steps) {
        progress_show("stepping", world->steps, (size_t)steps);
        progress_display *const display = progress_connect(NULL); /* a step has none of its own */
        good = world_step(world, failure);
        progress_connect(display);
    }
    progress_end();
    outputs_begin();
    good = good && output_commit(logs, LOGS, failure) &&
           (!last_state || write_set(last_state, world->set, NULL, failure));
    for (size_t k = 0; k < LOGS; k++)
        output_discard(&logs[k]);
    return outputs_end(good, failure);
}

static void print_world(const struct world *world, struct energy first, bool json)
{
    const struct energy last = world_energy(world);
    const double before = first.kinetic + first.potential, after = last.kinetic + last.potential;
    const double time = (double)world->steps * world->stepping.dt;
    const size_t dimensions = set_space(world->set)->dimensions;
    char time_unit[UNIT_BYTES], gravity_unit[UNIT_BYTES];
    if (json) {
        print_json(
            json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "dimensions",
                      json_count(dimensions), "gravity", json_number(world->stepping.gravity),
                      "bodies", json_count(world->set->bodies), "contacts",
                      json_count(world->set->contacts), "steps", json_count(world->steps), "time",
                      json_number(time), "impacts", json_count(world->impacts), "unconverged_steps",
                      json_count(world->unconverged_steps), "energy_before", json_number(before),
                      "energy_after", json_number(after), "kinetic_energy",
                      json_number(last.kinetic), "checksum", json_checksum(world_checksum(world))));
        return;
    }
    printf("%zu bodies, %zu contacts at the end\n", world->set->bodies, world->set->contacts);
    printf("space     %zuD, with a gravity of %.6g%s\n", dimensions, world->stepping.gravity,
           unit_after_number(QUANTITY_ACCELERATION, world->set->units, gravity_unit));
    printf("steps     %zu, to time %.9g%s; %zu not converged\n", world->steps, time,
           unit_after_number(QUANTITY_TIME, world->set->units, time_unit),
           world->unconverged_steps);
    printf("impacts   %zu\n", world->impacts);
    printf("energy    %.9g before, %.9g after, of which %.6g is kinetic\n", before, after,
           last.kinetic);
    printf("checksum  %016" PRIx64 "\n", world_checksum(world));
}

static bool simulate(struct world *world, const struct arguments *arguments,
                     struct failure *failure)
{
    const struct energy first = world_energy(world);
    const size_t coincident_at_first = world->coincident; /* the input has warned of these */
    if (stepping.soft && stepping.gap > 0)
        print_warning("--gap is ignored, for the soft scheme has a margin of its own");
    if (arguments->given.ordering)
        print_warning("--ordering is ignored, for a contact keeps its colour while it lasts");
    if (world->kicks_replaced)
        print_warning("the set's own kicks are ignored; --gravity gives them");
    if (!step_and_write(world, arguments->output, failure))
        return false;
    print_world(world, first, arguments->json);
    char shortfall[256];
    const carom_outcome *last = &world->outcome.solve;
    if (last->schedule && variant_shortfall(selection_latest(&arguments->selection), last,
                                            shortfall, sizeof shortfall))
        print_warning("%s", shortfall);
    if (world->coincident > 0 && coincident_at_first == 0)
        print_warning("shapes came to lie one on the other, so a normal had to be chosen; try a "
                      "smaller --dt");
    if (world->overlapping_steps > 0)
        print_warning("in %zu of the steps some bodies could not be kept apart; try a smaller "
                      "--dt %s, unless they have no room",
                      world->overlapping_steps,
                      stepping.soft ? "and a higher --hertz" : "or more --sweeps");
    return true;
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    struct set set = {.bodies = 0};
    struct world world = {.set = NULL};
    const bool good =
                   begin(&world, &set, arguments, failure) && simulate(&world, arguments, failure),
               missed = good && stepping.tolerance > 0 && world.unconverged_steps > 0;
    if (missed)
        print_error("not converged: %zu steps missed the tolerance of %g in %d sweeps",
                    world.unconverged_steps, stepping.tolerance, stepping.sweeps);
    world_release(&world);
    set_release(&set);
    return status_of(good, !missed);
}

const struct command command_simulate = {
    "simulate",
    "INPUT [-o PATH]",
    "Steps a scene through time, under gravity.\n\n"
    "It moves discs, segments and capsules, or spheres and planes. The soft scheme also moves "
    "boxes. It ignores --ordering, for its contacts persist and keep their colours. Options are in "
    "the set's units, "
    "and the defaults are converted to those if its table names them. "
    "A soft step, such as heap, brings its own defaults. With -o it writes the last state as a "
    "set, which may replace the input. No other output may name an input or another output.",
    "carom simulate pile:1k --restitution 0 --dt 0.01 --trajectory pile.dump -o settled",
    TAKES_SCENE | TAKES_OUTPUT | TAKES_ONE_VARIANT | TAKES_STEP | TAKES_PRECISION,
    run,
    options};

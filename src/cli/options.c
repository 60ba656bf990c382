/* The options that commands share, in one table from which each takes its groups. */
#include "cli.h"

#include "bench/harness/statistics.h"

#include <float.h>
#include <limits.h>

static void *member_of(struct arguments *arguments, const struct option *option)
{
    return option->target.own ? option->target.own : (char *)arguments + option->target.offset;
}

TAKER(take_switch)
{
    (void)text;
    (void)failure;
    *(bool *)member_of(arguments, option) = true;
    return true;
}

TAKER(take_text)
{
    *(const char **)member_of(arguments, option) = text;
    return *text || FAIL(failure, "--%s is empty", option->name);
}

TAKER(take_real)
{
    double *value = member_of(arguments, option);
    if (parse_real(text, value) && *value >= option->least && *value <= option->most)
        return true;
    failure_write(failure, "--%s is \"%.40s\"; it must be a number", option->name, text);
    if (option->most >= FLT_MAX && option->least > -FLT_MAX)
        append(failure->text, sizeof failure->text, option->least > 0 ? " above 0" : ", 0 or more");
    else if (option->most < FLT_MAX)
        append(failure->text, sizeof failure->text, " from %g to %g", option->least, option->most);
    return false;
}

TAKER(take_fraction)
{
    double rate;
    if (strncmp(text, "1/", 2) != 0 || !parse_real(text + 2, &rate) ||
        !(1 / rate >= option->least) || 1 / rate > option->most)
        return take_real(option, text, arguments, failure);
    *(double *)member_of(arguments, option) = 1 / rate;
    return true;
}

static bool read_whole(const struct option *option, const char *text, int *value,
                       struct failure *failure)
{
    uint64_t count;
    if (!parse_count(text, &count) || (double)count < option->least || (double)count > option->most)
        return FAIL(failure, "--%s is \"%.40s\"; it must be a whole number from %.0f to %.0f",
                    option->name, text, option->least, option->most);
    *value = (int)count;
    return true;
}

TAKER(take_whole)
{
    return read_whole(option, text, member_of(arguments, option), failure);
}

int find_choice(const struct option *option, const char *text, const char *choices,
                struct failure *failure)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", 0);
    for (int k = 0; names[k]; k++)
        if (strcmp(text, names[k]) == 0)
            return k;
    g_autofree char *list = g_strjoinv(", ", names);
    failure_write(failure, "--%s is \"%.40s\"; there are %s", option->name, text, list);
    return -1;
}

#define APPEND_ONCE(list, count, value)                                                            \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        while (at < (count) && (list)[at] != (value))                                              \
            at++;                                                                                  \
        if (at == (count) && at < MOST_CHOICES)                                                    \
            (list)[(count)++] = (value);                                                           \
    } while (0)

/* The library words the refusal, for it knows what this processor runs. */
static bool refused(const struct arguments *arguments, struct failure *failure)
{
    return FAIL(failure, "%s", carom_last_error(arguments->solver)->message);
}

static TAKER(take_kernel)
{
    if (option->groups == TAKES_ONE_VARIANT && strcmp(text, "reference") == 0)
        return arguments->reference = true;
    if (carom_set_kernel(arguments->solver, text) != CAROM_OK)
        return refused(arguments, failure);
    APPEND_ONCE(arguments->selection.kernels, arguments->selection.kernel_count,
                solver_wanted(arguments->solver).kernel);
    return true;
}

static TAKER(take_schedule)
{
    (void)option;
    if (carom_set_schedule(arguments->solver, text) != CAROM_OK)
        return refused(arguments, failure);
    APPEND_ONCE(arguments->selection.schedules, arguments->selection.schedule_count,
                solver_wanted(arguments->solver).schedule);
    return true;
}

static TAKER(take_threads)
{
    int threads;
    if (!read_whole(option, text, &threads, failure))
        return false;
    if (arguments->selection.thread_count == MOST_CHOICES)
        return FAIL(failure, "--threads takes up to %d counts", MOST_CHOICES);
    selection_add_threads(&arguments->selection, threads);
    return true;
}

static TAKER(take_tile)
{
    int tile;
    if (!read_whole(option, text, &tile, failure))
        return false;
    APPEND_ONCE(arguments->selection.tiles, arguments->selection.tile_count, tile);
    return true;
}

static TAKER(take_ordering)
{
    (void)option;
    arguments->given.ordering = ordering_named(text);
    arguments->input.read.takes_colours = arguments->given.ordering == &ordering_given;
    return carom_set_ordering(arguments->solver, text) == CAROM_OK || refused(arguments, failure);
}

static bool is_one(const struct option *option, const char *text, struct failure *failure)
{
    return !strchr(text, ',') ||
           FAIL(failure, "--%s is \"%.40s\"; this command takes one, and not a list", option->name,
                text);
}

TAKER(take_method)
{
    if (!is_one(option, text, failure))
        return false;
    if (carom_set_method(arguments->solver, text) != CAROM_OK)
        return FAIL(failure, "--%s: %s", option->name,
                    carom_last_error(arguments->solver)->message);
    arguments->given.method = method_named(text);
    APPEND_ONCE(arguments->methods, arguments->method_count, arguments->given.method);
    return true;
}

static TAKER(take_precision)
{
    const int choice = find_choice(option, text, "single|double", failure);
    if (!is_one(option, text, failure) || choice < 0)
        return false;
    arguments->input.precision = precision_type(choice ? PRECISION_DOUBLE : PRECISION_SINGLE);
    APPEND_ONCE(arguments->precisions, arguments->precision_count, arguments->input.precision);
    return true;
}

static TAKER(take_placement)
{
    carom_placement placement;
    if (!placement_named(text, &placement))
        return FAIL(failure, "--%s is \"%.40s\"; there are none, compact, spread", option->name,
                    text);
    APPEND_ONCE(arguments->selection.placements, arguments->selection.placement_count, placement);
    return true;
}

static TAKER(take_profile)
{
    (void)option;
    arguments->profile = text;
    return carom_set_profile(arguments->solver, text) == CAROM_OK || refused(arguments, failure);
}

TAKER(take_filter)
{
    static regex_t filter;
    char cause[128];
    g_clear_pointer(&arguments->filter, regfree);
    if (!*text)
        return FAIL(failure, "--%s is empty", option->name);
    const int code = regcomp(&filter, text, REG_EXTENDED | REG_NOSUB);
    arguments->filter = code == 0 ? &filter : NULL;
    regerror(code, &filter, cause, sizeof cause);
    return code == 0 || FAIL(failure, "--%s is \"%.200s\": %s", option->name, text, cause);
}

/* The user's own columns take memory, so they are kept only to be written. */
static TAKER(take_output)
{
    arguments->input.read.keeps_user_data = true;
    return take_text(option, text, arguments, failure);
}

static TAKER(take_frame)
{
    uint64_t number = 1;
    const bool last = strcmp(text, "last") == 0, back = last || *text == '-';
    if (!last && (!parse_whole(text + back, &number) || number > INT_MAX))
        return FAIL(failure, "--%s is \"%.40s\"; it must be a whole number, or last", option->name,
                    text);
    arguments->input.read.frame = back ? -(int)number : (int)number;
    return arguments->input.read.has_frame = true;
}

static TAKER(take_box)
{
    struct read_options *read = &arguments->input.read;
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    const size_t count = g_strv_length(items);
    bool good = count <= COUNT_OF(read->box);
    memset(read->box, 0, sizeof read->box);
    for (size_t k = 0; good && k < count; k++)
        good = parse_real(items[k], &read->box[k]) && isfinite(read->box[k]);
    if (!good || (count != 2 && count != 5 && count % 3 != 0) ||
        !(read->box[0] > 0 && read->box[1] > 0))
        return FAIL(failure,
                    "--%s is \"%.40s\"; write LX,LY[,XY[,X,Y]], or in 3D "
                    "LX,LY,LZ[,XY,XZ,YZ[,X,Y,Z]], with LX and LY above 0",
                    option->name, text);
    read->box_count = count;
    return read->has_box = true;
}

static TAKER(take_periodic)
{
    const int axes = find_choice(option, text, "none|x|y|xy|z|xz|yz|xyz", failure);
    for (size_t axis = 0; axes >= 0 && axis < 3; axis++)
        arguments->input.read.periodic[axis] = axes >> axis & 1;
    return arguments->input.read.has_periodic = axes >= 0;
}

static TAKER(take_compliance)
{
    struct load_options *input = &arguments->input;
    input->chooses_compliance = strcmp(text, "auto") == 0;
    if (input->chooses_compliance || take_real(option, text, arguments, failure))
        return true;
    append(failure->text, sizeof failure->text, ", or auto%s",
           input->compliance < 0 ? "; a spring with less would pull the bodies into each other"
                                 : "");
    return false;
}

static TAKER(take_solid)
{
    const int choice = find_choice(option, text, "disc|sphere", failure);
    *(enum solid *)member_of(arguments, option) = choice ? SOLID_SPHERE : SOLID_DISC;
    return choice >= 0;
}

/* clang-format off */
static const struct option shared_options[] = {
    {"output", 'o', TAKES_OUTPUT, "PATH", "Where to write. A file is written whole or not at all.",
     take_output, AT(output), 0, 0},

    {"kernel", 0, TAKES_ONE_VARIANT, "NAME",
     "One that `carom info` lists; solve also takes reference. The default suits the processor.",
     take_kernel, NO_TARGET, 0, 0},
    {"kernel", 0, TAKES_VARIANTS, "LIST",
     "Of those that `carom info` lists. An inexact kernel runs only if it is named.",
     take_kernel, NO_TARGET, 0, 0},
    {"schedule", 0, TAKES_ONE_VARIANT, "NAME",
     "colour or tiled. The default suits the size of the set.", take_schedule, NO_TARGET, 0, 0},
    {"schedule", 0, TAKES_VARIANTS, "LIST", "Of colour and tiled; default both.",
     take_schedule, NO_TARGET, 0, 0},
    {"threads", 0, TAKES_ONE_VARIANT, "N",
     "From 1 to 512. The default suits the machine and the set.",
     take_threads, NO_TARGET, 1, CAROM_MAX_THREADS},
    {"threads", 0, TAKES_VARIANTS, "LIST",
     "Up to 32 counts from 1 to 512, such as 1,2,4. The default suits the machine.",
     take_threads, NO_TARGET, 1, CAROM_MAX_THREADS},
    {"placement", 0, TAKES_ONE_VARIANT, "NAME",
     "Pin threads to neighbouring cores (compact), evenly (spread), or not at all (none, the "
     "default).", take_placement, NO_TARGET, 0, 0},
    {"placement", 0, TAKES_VARIANTS, "LIST",
     "Of none (threads are not pinned; the default), compact (on neighbouring cores) and spread "
     "(evenly over sockets and caches).", take_placement, NO_TARGET, 0, 0},
    {"tile", 0, TAKES_ONE_VARIANT, "N",
     "Contacts in a tile of the tiled schedule; default 0, its own choice.",
     take_tile, NO_TARGET, 0, CAROM_MAX_ROWS},
    {"tile", 0, TAKES_VARIANTS, "LIST",
     "Contacts in a tile of the tiled schedule; 0 is its own choice.",
     take_tile, NO_TARGET, 0, CAROM_MAX_ROWS},
    {"profile", 0, TAKES_ONE_VARIANT, "FILE",
     "Choose the variant by this file from `carom tune`, in place of CAROM_PROFILE.",
     take_profile, NO_TARGET, 0, 0},

    {"sweeps", 0, TAKES_SWEEPS, "N",
     "From 0; default 8. With a tolerance it is the cap, default 10000.",
     take_whole, AT(given.sweeps), 0, CAROM_MAX_SWEEPS},
    {"sweeps", 0, TAKES_VARIANTS, "N",
     "From 1; default 8. With a tolerance it is the cap, default 10000.",
     take_whole, AT(given.sweeps), 1, CAROM_MAX_SWEEPS},
    {"tolerance", 0, TAKES_TARGET, "SPEED",
     "Sweep until the residual, in the set's units, is at most this; default 0, which is no "
     "tolerance.", take_real, AT(given.tolerance), 0, FLT_MAX},
    {"relative-tolerance", 0, TAKES_TARGET, "SHARE",
     "The same, as a share of the fastest approach at a contact. With both, the first that is met "
     "ends the solve.", take_real, AT(given.relative_tolerance), 0, FLT_MAX},
    {"check-every", 0, TAKES_TARGET, "N", "Sweeps between tests of the tolerance; default 8.",
     take_whole, AT(given.check_every), 1, CAROM_MAX_SWEEPS},
    {"time-limit", 0, TAKES_TIME_LIMIT, "SECONDS",
     "Stop sweeping after this long, and keep the result. Loading the set does not count. With a "
     "tolerance it replaces the default cap on sweeps.", take_real, AT(time_limit), DBL_MIN, INFINITY},
    {"method", 0, TAKES_METHOD, "NAME",
     "gauss-seidel, or momentum, which is the default with a tolerance.",
     take_method, NO_TARGET, 0, 0},
    {"method", 0, TAKES_METHOD_LISTS, "LIST",
     "Of gauss-seidel and momentum. The default is momentum only when timing to a tolerance.",
     take_method, NO_TARGET, 0, 0},
    {"precision", 0, TAKES_PRECISION, "NAME", "single (the default) or double.",
     take_precision, NO_TARGET, 0, 0},
    {"precision", 0, TAKES_METHOD_LISTS, "LIST", "Of single (the default) and double.",
     take_precision, NO_TARGET, 0, 0},
    {"bounce-below", 0, TAKES_SWEEPS | TAKES_VARIANTS, "SPEED",
     "Restitution acts only where the normal velocity is below this; default inf. Box2D's rule is "
     "-1.", take_real, AT(given.bounce_below), -INFINITY, INFINITY},
    {"ordering", 0, TAKES_STEP, "NAME",
     "hashed, the default for a step, whose bits do not depend on the order of the rows; greedy, "
     "the default for a solve; given, which takes the column named colour; manifold; or "
     "red-black. Each gives other bits. Under mpiexec it is always hashed.",
     take_ordering, NO_TARGET, 0, 0},

    {"substeps", 0, TAKES_STEP, "N", "In a soft step, from 1 to 256; default 4.",
     take_whole, AT(given.step.substeps), 1, CAROM_MAX_SUBSTEPS},
    {"hertz", 0, TAKES_STEP, "HZ",
     "The frequency of a soft step's contacts; default 30 Hz. It is held to an eighth of the rate "
     "of sub-steps.", take_real, AT(given.step.hertz), 1e-20, INFINITY},
    {"damping-ratio", 0, TAKES_STEP, "ZETA", "Of those contacts, 0 or more; default 10.",
     take_real, AT(given.step.damping_ratio), 0, 1e20},
    {"push-speed", 0, TAKES_STEP, "SPEED",
     "The fastest that they push out of overlap; default 3 m/s.",
     take_real, AT(given.step.push_speed), 0, INFINITY},
    {"bounce-speed", 0, TAKES_STEP, "SPEED",
     "They bounce only if they approach faster; default 1 m/s.",
     take_real, AT(given.step.bounce_speed), 0, INFINITY},

    {"repetitions", 0, TAKES_TIMING, "N",
     "Rounds, up to 200; default 9, or down to 3 for a slow set. With fewer than 6, an interval "
     "is only the range of the rounds.", take_whole, AT(repetitions), 1, MOST_REPETITIONS},
    {"min-time", 0, TAKES_TIMING, "SECONDS",
     "Spent on a case in each round, up to 60; default 0.005.", take_real, AT(min_time), 0, 60},
    {"summary", 0, TAKES_TIMING, "FILE", "Also write the results with one row for each case.",
     take_text, AT(summary), 0, 0},
    {"filter", 0, TAKES_BENCH, "REGEX",
     "Time the cases whose names match this extended expression.", take_filter, NO_TARGET, 0, 0},
    {"list", 0, TAKES_BENCH, NULL, "Name the cases and stop.", take_switch, AT(list), 0, 0},
    {"weak", 0, TAKES_BENCH, NULL,
     "Weak scaling: multiply each generated set's size by each count of threads, times each of "
     "ranks.",
     take_switch, AT(weak), 0, 0},
    {"convergence", 0, TAKES_BENCH, NULL, "Also follow each solver's residual over time.",
     take_switch, AT(convergence), 0, 0},
    {"json", 0, 0, NULL, "Print one JSON object.", take_switch, AT(json), 0, 0},

    {"columns", 0, TAKES_SCENE, "NAMES",
     "The columns of a table with no header, or of LAMMPS's atoms, such as x,y,-,radius; - skips "
     "one.", take_text, AT(input.read.columns), 0, 0},
    {"radius", 0, TAKES_SCENE, "R", "For a file with no radii; above 0.",
     take_real, AT(input.read.radius), DBL_MIN, FLT_MAX},
    {"frame", 0, TAKES_SCENE, "N",
     "Of a trajectory, from 0. The default is last, or -1; -2 is the one before.",
     take_frame, NO_TARGET, 0, 0},
    {"dimensions", 0, TAKES_SCENE, "N", "2 or 3, for a file that does not show which.",
     take_whole, AT(input.read.dimensions), 2, 3},
    {"box", 0, TAKES_SCENE, "SIZES",
     "A periodic box in place of the file's, by its edges, tilts and corner: LX,LY[,XY[,X,Y]], or "
     "in 3D LX,LY,LZ[,XY,XZ,YZ[,X,Y,Z]].", take_box, NO_TARGET, 0, 0},
    {"periodic", 0, TAKES_SCENE, "AXES", "Such as xyz, xy, x or none; default: as the file says.",
     take_periodic, NO_TARGET, 0, 0},
    {"mass-as", 0, TAKES_SCENE, "SOLID",
     "Fill in missing masses as for a disc or a sphere. In 2D the default is sphere only in "
     "LAMMPS files.", take_solid, AT(input.read.mass_as), 0, 0},
    {"inertia-as", 0, TAKES_SCENE, "SOLID", "The same for missing inertias.",
     take_solid, AT(input.read.inertia_as), 0, 0},
    {"gap", 0, TAKES_SCENE, "G",
     "Shapes touch up to G times the sum of their radii apart, and two bare segments G times the "
     "shorter one's length; default 0, or for forces what the digits of the positions "
     "leave in doubt.",
     take_real, AT(input.gap), 0, FLT_MAX},
    {"friction", 0, TAKES_SCENE, "MU",
     "From 0 to inf. It fills in a missing column, which is otherwise 0, or replaces a generated "
     "set's value.", take_real, AT(input.friction), 0, INFINITY},
    {"restitution", 0, TAKES_SCENE, "E", "The same, from 0 to 1.",
     take_real, AT(input.restitution), 0, 1},
    {"tangential-restitution", 0, TAKES_SCENE, "BETA", "The same, from 0 to 1.",
     take_real, AT(input.tangential_restitution), 0, 1},
    {"wall-friction", 0, TAKES_LOADS, "MU",
     "It replaces the friction of every contact with a fixed body.",
     take_real, AT(input.wall_friction), 0, INFINITY},
    {"compliance", 0, TAKES_LOADS, "C",
     "Makes each contact a spring, which settles a packing's forces. A stiffness k has 1/(k*dt^2). "
     "It fills in a missing column. auto picks one that gives way by 1%, or for forces from rest, "
     "preloads soft springs so that they act as stiff ones.",
     take_compliance, AT(input.compliance), 0, FLT_MAX},
    {"walls", 0, TAKES_SCENE, NULL,
     "Add fixed walls at the faces of the box that are not periodic. The top is left open if a body "
     "crosses it.", take_switch, AT(input.walls.at_faces), 0, 0},
    {"floor", 0, TAKES_SCENE, "HEIGHT",
     "Add a fixed floor at this y, or z in 3D. With --walls it replaces the bottom face. "
     "In 2D it spans the box and the bodies.",
     take_real, AT(input.walls.floor), -FLT_MAX, FLT_MAX},
    {"rest", 0, TAKES_SCENE, NULL, "Start every body from rest.", take_switch, AT(input.rest), 0, 0},
    {"gravity", 0, TAKES_LOADS, "G",
     "Acts along -y, or -z in 3D, in place of the set's own kicks. It asks for forces, which need a "
     "friction and are in double precision by default.",
     take_real, AT(input.gravity), -FLT_MAX, FLT_MAX},
    {"dt", 0, TAKES_LOADS, "TIME",
     "How long the kicks last, such as 1/60. It asks for forces too, which are the impulses over "
     "this. The default is 1, for bodies at rest.", take_fraction, AT(input.dt), 1e-20, 1e20},
    {"shake", 0, TAKES_SCENE, "SPEED",
     "Add seeded random velocities, of up to this along each axis.",
     take_real, AT(input.shake), 0, FLT_MAX},
    {"pairs", 0, TAKES_SCENE, NULL,
     "Solve the contacts as independent impacts. Contact k of N must join bodies 2k and 2k+1, or "
     "k and N+k.", take_switch, AT(input.pairs), 0, 0},
    END_OF_OPTIONS,
};
/* clang-format on */

GPtrArray *command_options(const struct command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (const struct option *option = command->options; option && option->name; option++)
        g_ptr_array_add(options, (void *)option);
    for (const struct option *option = shared_options; option->name; option++)
        if (option->groups == 0 || (option->groups & command->groups))
            g_ptr_array_add(options, (void *)option);
    return options;
}

const char *any_given(const struct arguments *arguments, const char *names)
{
    for (size_t k = 0; k < arguments->names_given->len; k++)
        if (is_one_of(arguments->names_given->pdata[k], names))
            return arguments->names_given->pdata[k];
    return NULL;
}

void use_inputs_if_none(struct arguments *arguments, const char *const *usual)
{
    if (arguments->input_count == 0) {
        arguments->inputs = usual;
        arguments->input_count = g_strv_length((char **)usual);
    }
}

#include "verify_plugins.h"

#include "bench/harness/fixture.h"
#include "bench/output/results.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "plugins.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

enum { STEPS_OF_AN_ENGINE = 60 };

static void add_subject(struct verification *verification, const struct problem *problem,
                        const char *input, const struct subject *subject, const char *fault)
{
    const struct plugin *plugin = subject->plugin;
    const struct answer *answer = &subject->reached.answer;
    struct verdict verdict = {
        .findings = {[CHECK_BALANCE] = answer->balance,
                     [CHECK_CONE] = answer->cone,
                     [CHECK_ANSWER] = {.mark = fault ? MARK_FAIL : MARK_PASS}},
        .outcome.sweeps = subject->attempt ? subject->reached.sweeps
                                           : set_sweeps(problem->set, problem->settings),
        .checksum = subject->checksum};
    if (!fault && needed_allowance(&answer->of_residual))
        verdict.findings[CHECK_ANSWER] = answer->of_residual;
    char flags[4096] = " --plugin";
    append_shell_word(flags, sizeof flags, plugin->path);
    append(flags, sizeof flags, " --kernel scalar --threads %d", subject->variant.threads);
    const struct checked checked = {subject->precision, input, subject->name,
                                    plugin->method,     flags, fault};
    json_t *result = verification_add(verification, checked, &verdict);
    json_object_set_new(result, "plugin", json_text(plugin->path));
    json_object_set_new(result, "verdict",
                        json_string(carom_verdict_name(subject->reached.verdict)));
    if (!fault || answer->cone.mark != MARK_NOT_RUN)
        describe_closeness(result, subject);
}

static bool verify_subject(struct verification *verification, struct fixture *fixture,
                           const char *input, struct subject subject, struct failure *failure)
{
    const enum readiness readiness = fixture_prepare(fixture, &subject, failure);
    subject_release(&subject);
    if (readiness == SUBJECT_SKIPPED) {
        char what[256] = "";
        append(what, sizeof what, "%s on %s:", subject.kernel, fixture->problem.set->label);
        verification_skip(verification, what, failure->text);
    } else if (readiness != SUBJECT_ERROR) {
        const char *fault = readiness == SUBJECT_READY ? NULL : failure->text;
        add_subject(verification, &fixture->problem, input, &subject, fault);
    }
    return readiness != SUBJECT_ERROR;
}

bool verify_plugins(struct verification *verification, const struct set *set, const char *input,
                    struct failure *failure)
{
    const struct scene scene = {.start = *set, .steps = STEPS_OF_AN_ENGINE};
    struct fixture fixture = {.problem = {.set = set,
                                          .scene = can_run_as_scene(set) ? &scene : NULL,
                                          .settings = verification->settings,
                                          .peer_seconds = peer_seconds},
                              .solver = verification->solver};
    const struct problem *problem = &fixture.problem;
    bool good = true;
    for (size_t p = 0; p < plugins.roster.count && set->contacts > 0; p++) {
        const struct plugin *plugin = &plugins.roster.plugins[p];
        const size_t count = is_from_file(plugin)
                                 ? count_plugin_subjects(plugin, problem, verification->selection)
                                 : 0;
        for (size_t k = 0; good && k < count; k++)
            good = verify_subject(verification, &fixture, input,
                                  plugin_subject_at(plugin, problem, verification->selection, k),
                                  failure);
    }
    return good;
}

void fail_unchecked_plugins(struct verification *verification)
{
    for (size_t p = 0; p < plugins.roster.count; p++) {
        const struct plugin *plugin = &plugins.roster.plugins[p];
        bool checked = !is_from_file(plugin);
        for (size_t k = 0; !checked && k < json_array_size(verification->results); k++)
            checked = g_str_equal(text_at(json_array_get(verification->results, k), "plugin"),
                                  plugin->path);
        if (!checked)
            verification_skip(verification, plugin->api.name,
                              "took none of the sets, so nothing shows that it is right");
        verification->compared += !checked;
        verification->failed += !checked;
    }
    verification->compared += plugins.unloaded;
    verification->failed += plugins.unloaded;
}

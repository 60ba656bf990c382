#include "verification.h"

#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <math.h>

void verification_skip(struct verification *verification, const char *what, const char *reason)
{
    json_t *skip = json_pack("{s:o, s:o}", "what", json_text(what), "reason", json_text(reason));
    bool is_new = true; /* a set comes round once for each method and precision */
    for (size_t k = 0; k < json_array_size(verification->skipped); k++)
        is_new &= !json_equal(skip, json_array_get(verification->skipped, k));
    if (is_new)
        json_array_append(verification->skipped, skip);
    json_decref(skip);
}

static json_t *repeating_command(const struct verification *verification, const char *input,
                                 const char *flags)
{
    char command[8192] = "";
    if (verification->ranks)
        append(command, sizeof command, "mpiexec -n %d ", ranks_count(verification->ranks));
    append(command, sizeof command, "carom verify");
    append_shell_word(command, sizeof command, input);
    append(command, sizeof command, "%s%s", verification->input_flags, flags);
    const struct settings *settings = &verification->settings;
    const struct step_options *step = &settings->step;
    if (settings->ordering)
        append(command, sizeof command, " --ordering %s", settings->ordering->name);
    if (settings->method)
        append(command, sizeof command, " --method %s", method_name(settings->method));
    if (verification->by == BY_ANSWER)
        append(command, sizeof command, " --by answer");
    char decimal[DECIMAL_BYTES];
    if (has_tolerance(*settings)) {
        append(command, sizeof command, " --tolerance %s",
               shortest_decimal(settings->tolerance, false, decimal));
        append(command, sizeof command, " --relative-tolerance %s --check-every %d",
               shortest_decimal(settings->relative_tolerance, false, decimal),
               settings->check_every);
    }
    if (settings->dt > 0)
        append(command, sizeof command,
               " --substeps %d --hertz %.17g --damping-ratio %.17g --push-speed %.17g "
               "--bounce-speed %.17g",
               step->substeps, step->hertz, step->damping_ratio, step->push_speed,
               step->bounce_speed);
    else
        append(command, sizeof command, " --sweeps %d", settings->sweeps);
    if (settings->bounce_below != default_settings().bounce_below)
        append(command, sizeof command, " --bounce-below=%.17g", settings->bounce_below);
    return json_text(command);
}

json_t *verification_add(struct verification *verification, struct checked checked,
                         const struct verdict *verdict)
{
    static const char *const marks[] = {
        [MARK_NOT_RUN] = "not checked", [MARK_PASS] = "pass", [MARK_FAIL] = "fail"};
    json_t *allowances = json_object();
    json_t *result = json_pack("{s:o, s:s, s:s, s:s, s:i, s:o}", "set", json_text(checked.input),
                               "variant", checked.name, "method", checked.method, "precision",
                               precision_name(checked.precision), "sweeps", verdict->outcome.sweeps,
                               "checksum", json_checksum(verdict->checksum));
    for (enum check check = 0; check < CHECKS; check++) {
        const struct finding *finding = &verdict->findings[check];
        json_object_set_new(result, check_names[check], json_string(marks[finding->mark]));
        if (needed_allowance(finding))
            json_object_set_new(allowances, check_names[check], json_text(finding->text));
    }
    if (json_object_size(allowances) > 0)
        json_object_set(result, "allowances", allowances);
    if (checked.fault) {
        json_object_set_new(result, "fault", json_text(checked.fault));
        json_object_set_new(result, "repeat",
                            repeating_command(verification, checked.input, checked.flags));
    }
    verification->compared++;
    verification->failed += checked.fault != NULL;
    verification->allowed += !checked.fault && json_object_size(allowances) > 0;
    json_decref(allowances);
    json_array_append_new(verification->results, result);
    return result;
}

json_t *verification_add_variant(struct verification *verification, const struct set *set,
                                 enum verify_by by, const char *input, struct variant variant,
                                 const struct verdict *verdict)
{
    const enum check fault = verdict_fault(verdict);
    const struct answer *answer = &verdict->answer;
    char name[128], flags[256] = "", text[512];
    variant_name(variant, name, sizeof name);
    variant_flags(variant, flags, sizeof flags);
    if (fault < CHECKS)
        verdict_describe(verdict, fault, text, sizeof text);
    const struct checked checked = {set->precision, input,
                                    name,           method_name(method_of(verification->settings)),
                                    flags,          fault < CHECKS ? text : NULL};
    json_t *result = verification_add(verification, checked, verdict);
    const struct agreement agreement =
        by != BY_ANSWER ? verdict->agreement : (struct agreement){NAN, NAN};
    json_object_set_new(result, "reference_error", json_number(agreement.error));
    json_object_set_new(result, "reference_tolerance", json_number(agreement.tolerance));
    if (by != BY_BITS)
        json_object_update_new(result,
                               json_pack("{s:s, s:o, s:o, s:o, s:o}", "verdict",
                                         carom_verdict_name(verdict->outcome.verdict), "residual",
                                         json_number(answer->residual), "relative_residual",
                                         json_number(answer->relative_residual), "residual_scale",
                                         json_number(answer->scale), "tolerance",
                                         json_number(answer->tolerance)));
    if (fault < CHECKS) {
        const size_t contact = verdict->findings[fault].contact;
        json_object_set_new(result, "contact",
                            contact == SIZE_MAX ? json_null() : json_count(contact));
        return result;
    }
    if (*verdict->findings[CHECK_REFERENCE].text)
        json_object_set_new(result, "remark", json_text(verdict->findings[CHECK_REFERENCE].text));
    if (variant_shortfall(variant, &verdict->outcome, text, sizeof text))
        json_object_set_new(result, "shortfall", json_text(text));
    return result;
}

size_t select_variants(struct verification *verification, const struct set *set, const char *input,
                       struct selection *selection)
{
    if (whole_contacts(set) == 0) {
        verification_skip(verification, input, "has no contacts");
        return 0;
    }
    if (!procedure_of(set)->has_residual && verification->by == BY_ANSWER) {
        verification_skip(verification, input, "is a soft step, which has no residual to judge");
        return 0;
    }
    *selection = *verification->selection;
    selection->kernel_count = 0;
    for (size_t k = 0; k < verification->selection->kernel_count; k++) {
        const struct kernel *kernel = verification->selection->kernels[k];
        const char *reason = reason_to_leave_out(kernel, set, verification->settings);
        if (reason)
            verification_skip(verification, kernel->name, reason);
        else
            selection->kernels[selection->kernel_count++] = kernel;
    }
    return selection_size(selection, set);
}

bool verify_selection(struct verification *verification, const struct set *set, const char *input,
                      struct failure *failure)
{
    struct verifier verifier;
    struct selection selection;
    const bool has_answer = procedure_of(set)->has_residual;
    const size_t count = select_variants(verification, set, input, &selection);
    if (count == 0)
        return true;
    bool good = verifier_open_by(&verifier, has_answer ? verification->by : BY_BITS,
                                 verification->solver, set, verification->settings, failure);
    for (size_t k = 0; good && k < count; k++) {
        struct variant variant = selection_at(&selection, set, k);
        struct verdict verdict;
        progress_show("verifying", k, count);
        good = verify_variant(&verifier, variant, &verdict, failure);
        if (good)
            verification_add_variant(verification, set, verifier.by, input, variant, &verdict);
    }
    verifier_close(&verifier);
    return good;
}

#include "convert/text_options.h"

#include "convert/formats/series.h"
#include "profile/transform/transform.h"

jfr_status check_options_fit_text(const conversion *c, jfr_error *err)
{
    const collect_options *collect = &c->collect;
    if (conversion_has(c, JFR_CONVERT_TIMESTAMPS))
        return fail_with_advice(
            &c->listener,
            (jfr_diagnostic){.code = "timestamps-of-text", .text = "text has no times to keep"},
            err);
    const struct {
        const char *name;
        bool is_given;
    } options[] = {
        {"from", c->inputs.from != NULL},
        {"to", c->inputs.to != NULL},
        {"state", collect->states != NULL},
        {"latency", collect->has_latency},
        {"tag", collect->tag != NULL},
        {"span", collect->spans.count > 0},
        {"label", collect->labels.count > 0},
        {"leak", collect->leak},
        {"weight", collect->weight != NULL},
        {"source", collect->source != NULL},
        {"mark-truncated", conversion_has(c, JFR_CONVERT_MARK_TRUNCATED)},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(options); at++) {
        if (options[at].is_given)
            diagnose(&c->listener,
                     (jfr_diagnostic){.code = "ignored-for-text", .subjects = options[at].name},
                     "collapsed text and pages count as they are");
    }
    return JFR_OK;
}

/* Either may lack its package. */
static bool is_same_event(jfr_string stored, const char *asked)
{
    return jfr_string_ends_with(stored, asked) ||
           jfr_string_ends_with(jfr_string_of(asked), stored.data);
}

static void keep_asked_kinds(const conversion *c, profile *model)
{
    unsigned asked = c->collect.kinds;
    bool had_samples = has_samples(model);
    if (asked)
        keep_kinds(model, asked | KIND_BIT(KIND_TEXT) |
                              (asked & KIND_BIT(KIND_LIVE) ? KIND_BIT(KIND_RETAINED) : 0));
    if (had_samples && !has_samples(model))
        diagnose_note(&c->listener, "empty-selection",
                      "the page holds no %s profile, but other kinds", kind_name(c->first_kind));
    else if (!had_samples)
        diagnose_note(&c->listener, "empty-selection", "the input holds no stacks");
    const profile_series *events = &model->series[KIND_EVENT];
    jfr_string source = profile_string_at(model, events->source);
    if (c->collect.event && events->samples.count > 0 && !is_same_event(source, c->collect.event))
        diagnose_note(&c->listener, "other-event", "the page's events are %s, not %s", source.data,
                      c->collect.event);
}

/* Otherwise all of the other side would show as a change. */
static void note_empty_side(const conversion *c, const profile_series *series)
{
    bool side_has_samples[2] = {false, false};
    JFR_VEC_FOR_EACH (sample, &series->samples)
        side_has_samples[sample->key.process != 0] = true;
    if (side_has_samples[0] != side_has_samples[1])
        diagnose_note(&c->listener, "empty-side", "%s has no samples of the kind that is compared",
                      c->inputs.inputs[side_has_samples[0]].path);
}

/* Collapsed text does not say what it counts: it is what was asked for, or what it is read with. */
void apply_options_to_text(const conversion *c, loaded_profile *loaded)
{
    profile *model = loaded->model;
    unsigned asked = c->collect.kinds;
    keep_asked_kinds(c, model);
    const profile_series *text = &model->series[KIND_TEXT];
    JFR_VEC_FOR_EACH (sample, &text->samples)
        loaded->shows_threads |= sample->key.thread != 0;
    profile_kind kind = asked ? c->first_kind : first_kind_with_samples(model, KIND_CPU);
    if (!asked && kind != KIND_TEXT && text->samples.count > 0)
        diagnose_note(&c->listener, "text-kind",
                      "the text is taken as %s, the first kind of the others", kind_name(kind));
    if (text->samples.count > 0)
        loaded->first_kind = kind;
    adopt_text(model, kind, conversion_totals(c));
    restyle_classes(model, c->collect.style);
    if (conversion_has(c, JFR_CONVERT_DIFF))
        note_empty_side(c, &model->series[first_kind_with_samples(model, loaded->first_kind)]);
}

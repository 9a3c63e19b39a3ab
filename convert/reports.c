#include "convert/reports.h"

#include "analysis/leaks/leaks.h"
#include "profile/transform/transform.h"

static const leak_report_limits leaks_in_page = {.groups = 50, .frames = 32};

/* As profile_collect(), with the visitors that rejoining and comparing need. */
static jfr_status scan(const conversion *c, jfr_dataset *dataset, const collect_options *collect,
                       loaded_profile *loaded, const jfr_visitor *others, size_t count,
                       jfr_error *err)
{
    jfr_visitor *visitors = calloc(count + 2, sizeof *visitors);
    if (!visitors)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < count; at++)
        visitors[at] = others[at];
    evidence_scan evidence;
    if (conversion_has(c, JFR_CONVERT_REJOIN))
        visitors[count++] =
            evidence_visitor(&evidence, loaded->model, dataset, collect, &loaded->evidence);
    if (loaded->work)
        visitors[count++] = work_count_visitor(loaded->work, dataset);
    jfr_status status = profile_collect(loaded->model, dataset, collect, visitors, count, err);
    free(visitors);
    return status;
}

static jfr_status collect_with_leaks(const conversion *c, jfr_dataset *dataset,
                                     collect_options collect, leak_analysis *leaks,
                                     loaded_profile *loaded, jfr_error *err)
{
    profile *model = loaded->model;
    unsigned asked = collect.kinds;
    bool is_asked = asked & KIND_BIT(KIND_RETAINED);
    /* The collector knows live objects, and reports when there are none. */
    if (is_asked)
        collect.kinds = (asked & ~KIND_BIT(KIND_RETAINED)) | KIND_BIT(KIND_LIVE);
    JFR_TRY(scan(c, dataset, &collect, loaded, leak_analysis_visitor(leaks), 1, err));
    JFR_TRY(leak_analysis_finish(leaks, dataset, err));
    if (!leaks_add_retained(model, leaks, collect.style) && is_asked)
        leaks_report_notes(leaks, &c->listener);
    jfr_buffer *json = &loaded->reports.json[REPORT_LEAKS];
    if ((c->format->traits & FORMAT_LEAKS) && !conversion_has(c, JFR_CONVERT_DIFF) &&
        leaks_has_groups(leaks))
        leaks_put_json(json, leaks, leaks_in_page);
    if (is_asked)
        keep_kinds(model, asked | KIND_BIT(KIND_TEXT));
    return model->failed || json->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static bool shows_leaks(const conversion *c)
{
    unsigned kinds = c->collect.kinds;
    bool has_live = kinds == 0 || (kinds & KIND_BIT(KIND_LIVE));
    return (kinds & KIND_BIT(KIND_RETAINED)) || (has_live && (c->format->traits & FORMAT_LEAKS));
}

jfr_status collect_with_reports(const conversion *c, jfr_dataset *dataset, collect_options collect,
                                loaded_profile *loaded, jfr_error *err)
{
    if (!shows_leaks(c))
        return scan(c, dataset, &collect, loaded, NULL, 0, err);
    leak_analysis *leaks = leak_analysis_new(&(leak_options){.quick = true});
    jfr_status status =
        leaks ? collect_with_leaks(c, dataset, collect, leaks, loaded, err) : jfr_fail_nomem(err);
    leak_analysis_free(leaks);
    return status;
}

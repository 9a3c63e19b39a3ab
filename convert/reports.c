#include "convert/reports.h"

#include "analysis/leaks/leaks.h"
#include "profile/transform/transform.h"

static const leak_report_limits leaks_in_page = {.groups = 50, .frames = 32};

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
    JFR_TRY(profile_collect(model, dataset, &collect, leak_analysis_visitor(leaks), 1, err));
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
        return profile_collect(loaded->model, dataset, &collect, NULL, 0, err);
    leak_analysis *leaks = leak_analysis_new(&(leak_options){.quick = true});
    jfr_status status =
        leaks ? collect_with_leaks(c, dataset, collect, leaks, loaded, err) : jfr_fail_nomem(err);
    leak_analysis_free(leaks);
    return status;
}

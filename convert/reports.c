#include "convert/reports.h"

#include "analysis/analyze.h"
#include "analysis/leaks/leaks.h"
#include "page/charts.h"
#include "profile/transform/transform.h"

static const leak_report_limits leaks_in_page = {.groups = 50, .frames = 32};

typedef struct {
    const conversion *c;
    jfr_dataset *dataset;
    collect_options collect;
    loaded_profile *loaded;
    leak_analysis *leaks; /* Each is NULL unless the output shows it. */
    rule_analysis *rules;
} shared_scan;

static bool shows_leaks(const conversion *c)
{
    unsigned kinds = c->collect.kinds;
    bool has_live = kinds == 0 || (kinds & KIND_BIT(KIND_LIVE));
    return (kinds & KIND_BIT(KIND_RETAINED)) || (has_live && (c->format->traits & FORMAT_LEAKS));
}

/* `grain` keeps samples by their order, which splitting them by time would change. */
static bool shows_time(const conversion *c)
{
    return (c->format->traits & FORMAT_TIMELINE) && !conversion_has(c, JFR_CONVERT_DIFF) &&
           c->opts.grain == 0;
}

/* It describes recordings as a whole, so the page must hold all of their samples and no others. */
static bool shows_overview(const shared_scan *scan)
{
    const collect_options *asked = &scan->collect;
    return shows_time(scan->c) && !scan->loaded->has_text && !asked->kinds && !asked->states &&
           !asked->has_latency && !asked->tag && asked->labels.count == 0;
}

static jfr_status begin_overview(shared_scan *scan, jfr_error *err)
{
    /* Rules tell the JDK's frames by their packages. */
    rule_analysis_options options = {.samples =
                                         scan->collect.style.simple ? NULL : scan->loaded->model,
                                     .leaks = scan->leaks,
                                     .hides_folders = true,
                                     .declare_more = charts_declare};
    return rule_analysis_new(&scan->rules, scan->dataset, &options, err);
}

static jfr_status finish_overview(const shared_scan *scan, jfr_error *err)
{
    page_reports *reports = &scan->loaded->reports;
    JFR_TRY(rule_analysis_end_scan(scan->rules, err));
    jfr_buffer *charts = &reports->json[REPORT_CHARTS];
    jfr_status status =
        charts_put_json(charts, rule_analysis_engine(scan->rules), scan->loaded->model, err);
    if (status == JFR_OK || status == JFR_NOMEM)
        return status;
    /* The graphs are worth having without them. */
    charts->size = 0;
    diagnose_note(&scan->c->listener, "no-charts", "the page has no charts: %s", err->message);
    return JFR_OK;
}

static jfr_status finish_leaks(const shared_scan *scan, jfr_error *err)
{
    const conversion *c = scan->c;
    profile *model = scan->loaded->model;
    bool is_asked = c->collect.kinds & KIND_BIT(KIND_RETAINED);
    JFR_TRY(leak_analysis_finish(scan->leaks, scan->dataset, err));
    if (!leaks_add_retained(model, scan->leaks, scan->collect.style,
                            scan->collect.every_snapshot) &&
        is_asked)
        leaks_report_notes(scan->leaks, &c->listener);
    jfr_buffer *json = &scan->loaded->reports.json[REPORT_LEAKS];
    if ((c->format->traits & FORMAT_LEAKS) && !conversion_has(c, JFR_CONVERT_DIFF) &&
        leaks_has_groups(scan->leaks))
        leaks_put_json(json, scan->leaks, leaks_in_page);
    if (is_asked)
        keep_kinds(model, c->collect.kinds | KIND_BIT(KIND_TEXT));
    return model->failed || json->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status collect_samples(const shared_scan *scan, const jfr_visitor *others, size_t count,
                                  jfr_error *err)
{
    collector *samples;
    JFR_TRY(collector_new(&samples, scan->loaded->model, scan->dataset, &scan->collect, err));
    jfr_status status = collector_run(samples, others, count, err);
    if (status == JFR_OK && collector_has_next_batch(samples)) {
        scan->loaded->batches = samples;
        scan->loaded->batch_dataset = scan->dataset;
    } else {
        collector_free(samples);
    }
    return status;
}

static jfr_status run(shared_scan *scan, jfr_error *err)
{
    jfr_visitor visitors[3 + RULE_ANALYSIS_MAX_VISITORS];
    size_t count = 0;
    if (shows_leaks(scan->c)) {
        if (!(scan->leaks = leak_analysis_new(&(leak_options){.quick = true})))
            return jfr_fail_nomem(err);
        visitors[count++] = *leak_analysis_visitor(scan->leaks);
    }
    loaded_profile *loaded = scan->loaded;
    evidence_scan evidence;
    if (conversion_has(scan->c, JFR_CONVERT_REJOIN))
        visitors[count++] = evidence_visitor(&evidence, loaded->model, scan->dataset,
                                             &scan->collect, &loaded->evidence);
    if (loaded->work)
        visitors[count++] = work_count_visitor(loaded->work, scan->dataset);
    if (shows_overview(scan)) {
        JFR_TRY(begin_overview(scan, err));
        count += rule_analysis_visitors(scan->rules, visitors + count);
    }
    JFR_TRY(collect_samples(scan, visitors, count, err));
    if (scan->leaks)
        JFR_TRY(finish_leaks(scan, err));
    return scan->rules ? finish_overview(scan, err) : JFR_OK;
}

jfr_status collect_with_reports(const conversion *c, jfr_dataset *dataset, collect_options collect,
                                loaded_profile *loaded, jfr_error *err)
{
    /* The collector has no KIND_RETAINED; as KIND_LIVE it notes when there are no objects. */
    if (collect.kinds & KIND_BIT(KIND_RETAINED))
        collect.kinds = (collect.kinds & ~KIND_BIT(KIND_RETAINED)) | KIND_BIT(KIND_LIVE);
    if (shows_time(c)) {
        collect.fits_cells = collect.bucket_ns == 0;
        /* Text has neither snapshots nor a JVM, and must add up with the latest objects. */
        collect.every_snapshot = !loaded->has_text;
        collect.key_fields |= loaded->has_text ? 0 : KEY_PROCESS;
    }
    shared_scan scan = {c, dataset, collect, .loaded = loaded};
    jfr_status status = run(&scan, err);
    if (status == JFR_OK && scan.rules) {
        loaded->reports.rules = scan.rules;
        loaded->reports.dataset = dataset;
    } else {
        rule_analysis_free(scan.rules);
    }
    leak_analysis_free(scan.leaks);
    return status;
}

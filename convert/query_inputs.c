#include "convert/query_inputs.h"

#include "convert/load.h"

static jfr_status scan_for_queries(void *engine, jfr_dataset *dataset,
                                   const collect_options *collect, profile *model, jfr_error *err)
{
    jfr_visitor visitor = sql_visitor(engine, dataset);
    JFR_TRY(sql_wants_samples(engine, &(collect_options){0})
                ? profile_collect(model, dataset, collect, &visitor, 1, err)
                : jfr_dataset_scan(dataset, &visitor, 1, err));
    return sql_finish(engine, err);
}

jfr_status load_query_inputs(sql_engine *engine, profile *model, const jfr_dataset_opts *inputs,
                             const char *output, jfr_error *err)
{
    conversion c;
    JFR_TRY(conversion_init(&c, inputs,
                            &JFR_CONVERT_OPTS(.format = "collapsed", .flags = JFR_CONVERT_DOT),
                            output, err));
    c.collect.first_kind_only = false;
    c.collect.every_kind = true;
    sql_wants_samples(engine, &c.collect);
    c.scan = scan_for_queries;
    c.scan_context = engine;
    loaded_profile loaded = {.model = model};
    jfr_status status = load_inputs(&c, output, &loaded, err);
    page_reports_free(&loaded.reports);
    sql_set_samples(engine, model);
    return status;
}

#include "analysis/analyze.h"
#include "page/page.h"

static void free_rules(page_reports *reports)
{
    rule_analysis_free(reports->rules);
    jfr_dataset_close(reports->dataset);
    reports->rules = NULL;
    reports->dataset = NULL;
}

bool page_reports_finish(page_reports *reports)
{
    if (!reports->rules)
        return true;
    analysis_result result;
    jfr_error err;
    jfr_json json = {.out = &reports->json[REPORT_FINDINGS]};
    bool has_result = rule_analysis_evaluate(reports->rules, &result, &err) == JFR_OK;
    if (has_result) {
        jfr_json_begin_object(&json, NULL);
        analysis_put_json(&json, &result);
        jfr_json_end_object(&json);
    }
    free_rules(reports);
    return has_result && !json.out->failed;
}

void page_reports_free(page_reports *reports)
{
    free_rules(reports);
    for (page_report report = 0; report < REPORT_COUNT; report++)
        jfr_buffer_free(&reports->json[report]);
}

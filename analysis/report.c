/* The reports that the public library offers. */
#include "analysis/analyze.h"
#include "analysis/leaks/leaks.h"
#include "analysis/reports.h"

#include <jfrkit/analysis.h>

static jfr_status put_findings(jfr_dataset *dataset, jfr_buffer *text, jfr_error *err)
{
    rule_analysis *analysis = NULL;
    analysis_result result;
    jfr_status status = rule_analysis_run(&analysis, dataset, &result, err);
    if (status == JFR_OK)
        analysis_put_document(text, &result);
    rule_analysis_free(analysis);
    return status;
}

static jfr_status put_leaks(jfr_dataset *dataset, jfr_buffer *text, jfr_error *err)
{
    leak_analysis *analysis;
    jfr_status status = leak_analysis_run(&analysis, dataset, &(leak_options){0}, err);
    if (status == JFR_OK)
        leaks_put_json(text, analysis,
                       (leak_report_limits){.groups = SIZE_MAX, .frames = SIZE_MAX});
    leak_analysis_free(analysis);
    return status;
}

static jfr_status write_report(jfr_dataset *dataset, const char *report, jfr_output *output,
                               jfr_error *err)
{
    if (strcmp(report, "summary") == 0)
        return write_summary(dataset, &(summary_options){.json = true}, output, err);
    bool is_leaks = strcmp(report, "leaks") == 0;
    if (!is_leaks && strcmp(report, "analyze") != 0)
        return jfr_fail(err, JFR_INVALID, "'%s' is no report; choose summary, analyze or leaks",
                        report);
    jfr_buffer text = {0};
    jfr_status status = (is_leaks ? put_leaks : put_findings)(dataset, &text, err);
    if (status == JFR_OK)
        jfr_output_drain(output, &text);
    jfr_buffer_free(&text);
    return status;
}

jfr_status jfr_report(const jfr_dataset_opts *inputs, const char *report, const char *output,
                      jfr_error *err)
{
    jfr_error unused;
    err = err ? err : &unused;
    jfr_dataset *dataset;
    JFR_TRY(jfr_dataset_open(&dataset, inputs, err));
    jfr_output *file = NULL;
    jfr_status status = dataset_refuse_as_output(dataset, output, err);
    if (status == JFR_OK)
        status = jfr_output_open(&file, output,
                                 (jfr_output_opts){.codec = jfr_codec_of_name(output)}, err);
    if (status == JFR_OK)
        status = write_report(dataset, report, file, err);
    jfr_dataset_close(dataset);
    if (status == JFR_OK)
        return jfr_output_commit(file, NULL, err);
    jfr_output_abandon(file);
    return status;
}

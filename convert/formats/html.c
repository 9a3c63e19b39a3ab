/* The page, as an output format. */
#include "convert/formats/format.h"
#include "page/page.h"

enum {
    HEATMAP_BUCKET_NS = 20 * 1000 * 1000
};

static jfr_status write_page(profile *model, const format_options *options, bool heatmap,
                             jfr_output *output, jfr_error *err)
{
    page_options page = {
        .total = options->total,
        .threads = options->threads,
        .no_suffix = format_asked(options, JFR_CONVERT_NO_SUFFIX),
        .reverse = format_asked(options, JFR_CONVERT_REVERSE),
        .inverted = format_asked(options, JFR_CONVERT_INVERTED),
        .heatmap = heatmap,
        .diff = options->diff,
        .normalize = format_asked(options, JFR_CONVERT_NORMALIZE),
        .min_width_percent = options->asked->min_width_percent,
        .first_kind = options->first_kind,
        .title = options->title,
        .highlight = options->asked->highlight,
        .diagnostics = options->log->list.items,
        .diagnostic_count = options->log->list.count,
        .reports = options->reports,
        .overview = !heatmap && !options->asked->highlight,
        .jobs = options->jobs,
    };
    return write_html(model, &page, output, err);
}

static jfr_status write_graph(profile *model, const format_options *options, jfr_output *output,
                              jfr_error *err)
{
    return write_page(model, options, false, output, err);
}

static jfr_status write_heatmap(profile *model, const format_options *options, jfr_output *output,
                                jfr_error *err)
{
    if (model->bucket_ns == 0)
        diagnose_note(&options->listener, "no-times",
                      "the input has no times, so the page has no heatmap");
    return write_page(model, options, model->bucket_ns != 0, output, err);
}

const output_format format_html = {"html",
                                   {".html", ".htm"},
                                   FORMAT_DIFF | FORMAT_GRAPH | FORMAT_LEAKS,
                                   KEY_THREAD,
                                   .write = write_graph};
const output_format format_heatmap = {
    "heatmap",  {".html", ".heatmap"}, FORMAT_GRAPH | FORMAT_LEAKS,
    KEY_THREAD, HEATMAP_BUCKET_NS,     write_heatmap};

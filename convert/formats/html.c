/* The page, as an output format. */
#include "convert/formats/format.h"
#include "page/page.h"
#include "profile/time_cells.h"

enum {
    HEATMAP_BUCKET_NS = 20 * 1000 * 1000
};

/* Whether an option says how the graph should look, so that the page had better open on it. */
static bool asks_for_graph(const format_options *options)
{
    const jfr_convert_opts *asked = options->asked;
    return asked->highlight || asked->min_width_percent > 0 ||
           format_asked(options, JFR_CONVERT_REVERSE | JFR_CONVERT_INVERTED | JFR_CONVERT_THREADS);
}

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
        .overview = !heatmap && !asks_for_graph(options),
        .jobs = options->jobs,
    };
    return write_html(model, &page, output, err);
}

static jfr_status write_graph(profile *model, const format_options *options, jfr_output *output,
                              jfr_error *err)
{
    /* Only a heat map marks each pause, and the sides of a diff have no time in common. */
    model->gc_pauses.count = 0;
    if (options->diff) {
        model->bucket_ns = 0;
        model->slowest_spans.count = 0;
    }
    coarsen_times(model);
    return model->failed ? jfr_fail_nomem(err) : write_page(model, options, false, output, err);
}

static jfr_status write_heatmap(profile *model, const format_options *options, jfr_output *output,
                                jfr_error *err)
{
    if (model->bucket_ns == 0)
        diagnose_note(&options->listener, "no-times",
                      "the input has no times, so the page has no heatmap");
    return write_page(model, options, model->bucket_ns != 0, output, err);
}

enum {
    PAGE_TRAITS = FORMAT_GRAPH | FORMAT_LEAKS | FORMAT_TIMELINE,
    PAGE_KEY = KEY_THREAD | KEY_LABELS | KEY_SLOWEST_SPANS,
};

const output_format format_html = {
    "html", {".html", ".htm"}, PAGE_TRAITS | FORMAT_DIFF, PAGE_KEY, .write = write_graph};
const output_format format_heatmap = {"heatmap", {".html", ".heatmap"}, PAGE_TRAITS,
                                      PAGE_KEY,  HEATMAP_BUCKET_NS,     write_heatmap};

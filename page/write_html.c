#include "base/workers.h"
#include "page/page_writer.h"

enum {
    FEW_SAMPLES = 100000 /* One worker packs these in less time than the rules take. */
};

/* Links hold times after the origin. That of a heat map is its earliest sample's cell. */
static int64_t origin_of_times(const profile *model, bool is_heatmap)
{
    if (model->bucket_ns == 0)
        return 0;
    int64_t earliest = is_heatmap ? 0 : selected_span(model).start_ns;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const profile_series *series = &model->series[kind];
        JFR_VEC_FOR_EACH (sample, &series->samples) {
            int64_t time_ns = sample->key.time_ns;
            if (time_ns != 0 && (earliest == 0 || time_ns < earliest))
                earliest = time_ns;
        }
    }
    return earliest - earliest % model->bucket_ns;
}

static bool has_rules_to_run(const page_options *options)
{
    return options->reports && options->reports->rules;
}

/* Where the rules take longest, they keep a processor to themselves. */
static unsigned packing_jobs(const profile *model, const page_options *options)
{
    size_t sample_count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        sample_count += model->series[kind].samples.count;
    unsigned jobs = JFR_MIN(JFR_MAX(options->jobs, 1), JFR_MAX_WORKERS);
    return jobs - (jobs > 1 && has_rules_to_run(options) && sample_count < FEW_SAMPLES);
}

static bool page_writer_init(page_writer *page, const profile *model, const page_options *options)
{
    unsigned jobs = packing_jobs(model, options);
    *page = (page_writer){
        .model = model,
        .options = options,
        .origin_ns = origin_of_times(model, options->heatmap),
        .location_used = calloc(jfr_interner_count(&model->locations), sizeof *page->location_used),
        .thread_used = calloc(jfr_interner_count(&model->threads), sizeof *page->thread_used),
        .scratch = aligned_alloc(_Alignof(block_scratch), jobs * sizeof *page->scratch),
    };
    if (page->scratch) {
        memset(page->scratch, 0, jobs * sizeof *page->scratch);
        page->jobs = jobs;
    }
    return page->location_used && page->thread_used && page->scratch && number_label_sets(page);
}

static void page_writer_free(page_writer *page)
{
    for (stored_blocks *blocks = page->blocks; blocks < page->blocks + KIND_COUNT; blocks++) {
        for (size_t index = 0; index < blocks->count; index++)
            jfr_buffer_free(&blocks->elements[index]);
        free(blocks->elements);
    }
    for (unsigned worker = 0; worker < page->jobs; worker++)
        block_scratch_free(&page->scratch[worker]);
    free(page->scratch);
    free(page->label_numbers);
    jfr_vec_free(&page->label_sets);
    free(page->location_used);
    free(page->thread_used);
}

/* Copies the template up to the marker, and returns what follows the marker. */
static jfr_string copy_until(jfr_buffer *out, jfr_string rest, const char *marker)
{
    const char *found = memmem(rest.data, rest.size, marker, strlen(marker));
    size_t before = (size_t)(found - rest.data), used = before + strlen(marker);
    jfr_buffer_put(out, rest.data, before);
    return (jfr_string){rest.data + used, rest.size - used};
}

static void put_escaped(jfr_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            jfr_buffer_put_text(out, *text == '<' ? "&lt;" : "&amp;");
        else
            jfr_buffer_put_u8(out, (uint8_t)*text);
    }
}

static bool write_page(const page_writer *page, jfr_output *output)
{
    const char *title = page->options->title;
    jfr_buffer text = {0};
    jfr_string rest = {(const char *)page_template, page_template_size};
    rest = copy_until(&text, rest, "{{title}}");
    put_escaped(&text, title && *title ? title : "Flame graph");
    rest = copy_until(&text, rest, "{{sections}}\n");
    write_front_sections(page, &text);
    /* The output keeps a failed write for the commit to report. */
    for (profile_kind kind = 0; kind < KIND_COUNT && !text.failed; kind++) {
        const stored_blocks *blocks = &page->blocks[kind];
        if (blocks->count == 0)
            continue;
        write_series_section(page, kind, &text);
        jfr_output_drain(output, &text);
        for (size_t index = 0; index < blocks->count; index++)
            jfr_output_drain(output, &blocks->elements[index]);
    }
    write_last_sections(page, &text);
    jfr_buffer_put_string(&text, rest);
    jfr_output_drain(output, &text);
    bool has_memory = !text.failed;
    jfr_buffer_free(&text);
    return has_memory;
}

typedef struct {
    page_writer *page;
    bool has_findings, has_blocks;
} page_parts;

/* The two share nothing: the rules have a copy of what they need of the model. */
static void make_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    page_parts *parts = context;
    page_writer *page = parts->page;
    if (part == 0) {
        parts->has_findings = page_reports_finish(page->options->reports);
        return;
    }
    parts->has_blocks = true;
    for (profile_kind kind = 0; parts->has_blocks && kind < KIND_COUNT; kind++)
        parts->has_blocks =
            page->model->series[kind].samples.count == 0 || write_blocks(page, kind);
}

static bool make_parts(page_writer *page)
{
    page_parts parts = {page, .has_findings = true};
    if (has_rules_to_run(page->options))
        jfr_parallel_for(page->options->jobs, 2, make_part, &parts);
    else
        make_part(&parts, 1, 0);
    return parts.has_findings && parts.has_blocks;
}

jfr_status write_html(const profile *model, const page_options *options, jfr_output *output,
                      jfr_error *err)
{
    page_writer page;
    bool has_memory =
        page_writer_init(&page, model, options) && make_parts(&page) && write_page(&page, output);
    page_writer_free(&page);
    return has_memory ? JFR_OK : jfr_fail_nomem(err);
}

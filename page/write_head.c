/* The first part of a page: how it opens, what was recorded, and the names in the blocks. */
#include "page/page_writer.h"
#include "page/payload.h"

static void put_signed(jfr_buffer *out, int64_t value)
{
    jfr_buffer_put_varint(out, to_zigzag(value));
}

static void put_text(jfr_buffer *out, jfr_string text)
{
    jfr_buffer_put_varint(out, text.size);
    jfr_buffer_put_string(out, text);
}

static void put_settings(jfr_buffer *out, const page_options *options)
{
    unsigned flags = options->total * PAGE_TOTAL | options->threads * PAGE_THREADS |
                     options->no_suffix * PAGE_NO_SUFFIX | options->reverse * PAGE_REVERSE |
                     options->inverted * PAGE_INVERTED | options->heatmap * PAGE_HEATMAP |
                     options->diff * PAGE_DIFF | options->normalize * PAGE_NORMALIZE;
    double min_width =
        options->min_width_percent > 0 ? JFR_MIN(options->min_width_percent, 100) : 0;
    jfr_buffer_put_varint(out, flags);
    jfr_buffer_put_varint(out, (uint64_t)(min_width * MIN_WIDTH_STEPS_PER_PERCENT + 0.5));
    put_text(out, jfr_string_of(stored_kind_name(options->first_kind)));
    put_text(out, jfr_string_of(options->title));
    put_text(out, jfr_string_of(options->highlight));
}

/* The part of the recordings' time that --from and --to left. */
static void put_span(jfr_buffer *out, const profile *model)
{
    int64_t from_ns = JFR_MAX(model->start_ns, model->from_ns);
    int64_t to_ns = JFR_MIN(model->end_ns, model->to_ns);
    bool is_cut = from_ns > 0 && from_ns <= to_ns;
    put_signed(out, is_cut ? from_ns : model->start_ns);
    put_signed(out, is_cut ? to_ns : model->end_ns);
}

static void put_diagnostic(jfr_buffer *out, const jfr_diagnostic *diagnostic)
{
    jfr_buffer text = {0};
    if (diagnostic->severity == JFR_SEVERITY_DAMAGE)
        jfr_buffer_put_text(&text, "warning: ");
    else if (diagnostic->kind)
        jfr_buffer_printf(&text, "--%s: ", diagnostic->kind);
    jfr_buffer_put_text(&text, diagnostic->text);
    if (diagnostic->advice)
        jfr_buffer_printf(&text, "; %s", diagnostic->advice);
    put_text(out, jfr_buffer_string(&text));
    out->failed |= text.failed;
    jfr_buffer_free(&text);
}

static void put_recording(jfr_buffer *out, const page_writer *page)
{
    const profile *model = page->model;
    put_span(out, model);
    put_signed(out, model->bucket_ns);
    put_signed(out, page->origin_ns);
    jfr_buffer_put_varint(out, model->processes.count);
    JFR_VEC_FOR_EACH (process, &model->processes) {
        put_signed(out, process->jvm.pid);
        put_signed(out, process->jvm.start_ms);
        put_text(out, jfr_string_of(process->jvm.name));
        put_text(out, jfr_string_of(process->jvm.version));
        put_signed(out, process->start_ns);
        put_signed(out, process->end_ns);
    }
    jfr_buffer_put_varint(out, model->gc_pauses.count);
    JFR_VEC_FOR_EACH (pause, &model->gc_pauses) {
        put_signed(out, (int64_t)((uint64_t)pause->start_ns - (uint64_t)page->origin_ns));
        put_signed(out, pause->duration_ns);
    }
    jfr_buffer_put_varint(out, page->options->diagnostic_count);
    for (size_t at = 0; at < page->options->diagnostic_count; at++)
        put_diagnostic(out, &page->options->diagnostics[at]);
    put_text(out, jfr_buffer_string(&model->leak_findings));
}

typedef struct {
    const profile *model;
    uint32_t *stored_as; /* By string of the model: its number in the page from 1, or 0. */
    uint32_t count;
    jfr_buffer texts;
} name_table;

/* The number of a name: 0 for "", or one more than any so far for the next of the table. */
static void put_name(jfr_buffer *out, name_table *names, uint32_t string)
{
    if (string != 0 && names->stored_as[string] == 0) {
        names->stored_as[string] = ++names->count;
        put_text(&names->texts, profile_string_at(names->model, string));
    }
    jfr_buffer_put_varint(out, names->stored_as[string]);
}

static void put_location(jfr_buffer *out, name_table *names, uint32_t index)
{
    const profile_location *location = profile_location_at(names->model, index);
    put_name(out, names, location->class_name);
    put_name(out, names, location->method_name);
    put_signed(out, location->line);
    put_signed(out, location->bci);
}

static void put_thread(jfr_buffer *out, name_table *names, uint32_t index)
{
    const profile_thread *thread = profile_thread_at(names->model, index);
    put_name(out, names, thread->name);
    put_signed(out, thread->id);
    put_signed(out, thread->java_id);
    put_signed(out, thread->os_id);
}

/* Entries keep the model's numbers, so each is led by its distance from the last; 0 ends them. */
static void put_used(jfr_buffer *out, name_table *names, const atomic_bool *used, uint32_t count,
                     void (*put_entry)(jfr_buffer *, name_table *, uint32_t))
{
    for (uint32_t index = 1, last = 0; index < count; index++) {
        if (!atomic_load_explicit(&used[index], memory_order_relaxed))
            continue;
        jfr_buffer_put_varint(out, index - last);
        put_entry(out, names, index);
        last = index;
    }
    jfr_buffer_put_varint(out, 0);
}

static void put_tables(jfr_buffer *out, const page_writer *page)
{
    const profile *model = page->model;
    name_table names = {.model = model};
    names.stored_as = calloc(jfr_interner_count(&model->strings), sizeof *names.stored_as);
    if (!names.stored_as) {
        out->failed = true;
        return;
    }
    jfr_buffer entries = {0};
    put_used(&entries, &names, page->location_used, jfr_interner_count(&model->locations),
             put_location);
    put_used(&entries, &names, page->thread_used, jfr_interner_count(&model->threads), put_thread);
    jfr_buffer_put_varint(out, names.count);
    jfr_buffer_put(out, names.texts.data, names.texts.size);
    jfr_buffer_put(out, entries.data, entries.size);
    out->failed |= names.texts.failed || entries.failed;
    jfr_buffer_free(&entries);
    jfr_buffer_free(&names.texts);
    free(names.stored_as);
}

static void put_series(jfr_buffer *out, const page_writer *page)
{
    size_t count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        count += page->blocks[kind].count > 0;
    jfr_buffer_put_varint(out, count);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const profile_series *series = &page->model->series[kind];
        if (page->blocks[kind].count == 0)
            continue;
        int64_t events = 0;
        JFR_VEC_FOR_EACH (sample, &series->samples)
            events = add_clamped(events, sample->count);
        put_text(out, jfr_string_of(stored_kind_name(kind)));
        put_text(out, jfr_string_of(stored_unit_name(series->unit)));
        put_text(out, profile_string_at(page->model, series->source));
        put_signed(out, series->period);
        put_signed(out, events);
        put_signed(out, series->truncated_count);
        jfr_buffer_put_varint(out, page->blocks[kind].count);
    }
}

void write_head(const page_writer *page, jfr_buffer *element)
{
    jfr_buffer head = {0};
    put_settings(&head, page->options);
    put_recording(&head, page);
    put_tables(&head, page);
    put_series(&head, page);
    pack_part(&page->scratch[0].packer, &head, element);
    jfr_buffer_free(&head);
}

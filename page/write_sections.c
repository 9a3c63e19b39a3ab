/* All sections but the blocks: how the page opens, what was recorded, and the names. */
#include "page/page_writer.h"
#include "page/payload.h"

static void put_settings(jfr_buffer *out, const page_writer *page)
{
    const page_options *options = page->options;
    unsigned flags = options->total * PAGE_TOTAL | options->threads * PAGE_THREADS |
                     options->no_suffix * PAGE_NO_SUFFIX | options->reverse * PAGE_REVERSE |
                     options->inverted * PAGE_INVERTED | options->heatmap * PAGE_HEATMAP |
                     options->diff * PAGE_DIFF | options->normalize * PAGE_NORMALIZE |
                     options->overview * PAGE_OVERVIEW;
    double min_width =
        options->min_width_percent > 0 ? JFR_MIN(options->min_width_percent, 100) : 0;
    jfr_buffer_put_varint(out, flags);
    jfr_buffer_put_varint(out, (uint64_t)(min_width * MIN_WIDTH_STEPS_PER_PERCENT + 0.5));
    put_text(out, jfr_string_of(kind_name(options->first_kind)));
    put_text(out, jfr_string_of(options->title));
    put_text(out, jfr_string_of(options->highlight));
}

static void put_diagnostics(jfr_buffer *out, const page_writer *page)
{
    jfr_buffer_put_varint(out, page->options->diagnostic_count);
    for (size_t at = 0; at < page->options->diagnostic_count; at++) {
        const jfr_diagnostic *diagnostic = &page->options->diagnostics[at];
        jfr_buffer_put_varint(out, diagnostic->severity);
        put_text(out, jfr_string_of(diagnostic->code));
        put_text(out, jfr_string_of(diagnostic->kind));
        put_text(out, jfr_string_of(diagnostic->text));
        put_text(out, jfr_string_of(diagnostic->advice));
    }
}

static void put_recording(jfr_buffer *out, const page_writer *page)
{
    const profile *model = page->model;
    time_span span = selected_span(model);
    put_signed(out, span.start_ns);
    put_signed(out, span.end_ns);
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

static void put_names(jfr_buffer *out, const page_writer *page)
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

static void add_section(const page_writer *page, const char *tag, const jfr_buffer *data,
                        jfr_buffer *out)
{
    pack_section(&page->scratch[0].packer, jfr_string_of(tag), data, out);
}

void write_front_sections(const page_writer *page, jfr_buffer *out)
{
    static const struct {
        const char *tag;
        void (*put)(jfr_buffer *, const page_writer *);
    } sections[] = {
        {"settings", put_settings}, {"recording", put_recording},  {"diagnostics", put_diagnostics},
        {"names", put_names},       {"labels", put_label_section},
    };
    jfr_buffer data = {0};
    for (size_t at = 0; at < JFR_COUNT_OF(sections); at++) {
        data.size = 0;
        sections[at].put(&data, page);
        add_section(page, sections[at].tag, &data, out);
    }
    jfr_buffer_free(&data);
}

void write_series_section(const page_writer *page, profile_kind kind, jfr_buffer *out)
{
    const profile_series *series = &page->model->series[kind];
    int64_t events = 0;
    JFR_VEC_FOR_EACH (sample, &series->samples) {
        if (series->snapshots.count == 0 ||
            is_latest_snapshot(series->snapshots.items, series->snapshots.count,
                               snapshot_number(series, &sample->key)))
            events = add_clamped(events, sample->count);
    }
    jfr_buffer data = {0};
    put_text(&data, jfr_string_of(kind_name(kind)));
    put_text(&data, jfr_string_of(stored_unit_name(series->unit)));
    put_text(&data, profile_string_at(page->model, series->source));
    put_signed(&data, series->period);
    put_signed(&data, events);
    put_signed(&data, series->truncated_count);
    jfr_buffer_put_varint(&data, page->blocks[kind].count);
    put_text(&data, jfr_string_of(kind_title(kind)));
    jfr_buffer_put_varint(&data,
                          page->blocks[kind].fields |
                              (kind_definition_of(kind)->shows_totals ? SERIES_SHOWS_TOTALS : 0));
    jfr_buffer_put_varint(&data, series->snapshots.count);
    JFR_VEC_FOR_EACH (snapshot, &series->snapshots) {
        jfr_buffer_put_varint(&data, snapshot->process);
        put_signed(&data, snapshot->time_ns);
    }
    add_section(page, "series", &data, out);
    jfr_buffer_free(&data);
}

void write_last_sections(const page_writer *page, jfr_buffer *out)
{
    const page_reports *reports = page->options->reports;
    for (page_report report = 0; reports && report < REPORT_COUNT; report++) {
        if (reports->json[report].size > 0)
            add_section(page, report_tag(report), &reports->json[report], out);
    }
    add_section(page, "end", &(jfr_buffer){0}, out);
}

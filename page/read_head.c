#include "page/page_reader.h"

#include <stdio.h>

typedef JFR_VEC(uint32_t) name_list;

static void read_settings(page_reader *page, jfr_cursor *in)
{
    page->is_diff = jfr_cursor_varint(in) & PAGE_DIFF;
    jfr_cursor_varint(in); /* The least width. */
    take_text(in);         /* The first kind. */
    take_text(in);         /* The title. */
    take_text(in);         /* The pattern to highlight. */
    if (page->is_diff)
        diagnose_note(page->listener, "diff-page",
                      "%s: of a page that shows a difference, only NEW was read", page->name);
}

static void read_times(page_reader *page, jfr_cursor *in)
{
    profile *model = page->model;
    int64_t start_ns = take_signed(in), end_ns = take_signed(in);
    if (start_ns != 0 && (model->start_ns == 0 || start_ns < model->start_ns))
        model->start_ns = start_ns;
    model->end_ns = JFR_MAX(model->end_ns, end_ns);
    page->bucket_ns = take_signed(in);
    page->origin_ns = take_signed(in);
    model->bucket_ns = JFR_MAX(model->bucket_ns, page->bucket_ns);
}

static void take_text_into(jfr_cursor *in, char *to, size_t capacity)
{
    jfr_string text = take_text(in);
    snprintf(to, capacity, "%.*s", (int)JFR_MIN(text.size, capacity), text.data);
}

static void read_processes(page_reader *page, jfr_cursor *in)
{
    profile *model = page->model;
    page->first_process = (uint32_t)model->processes.count;
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        process_info process = {0};
        process.jvm.pid = take_signed(in);
        process.jvm.start_ms = take_signed(in);
        take_text_into(in, process.jvm.name, sizeof process.jvm.name);
        take_text_into(in, process.jvm.version, sizeof process.jvm.version);
        process.start_ns = take_signed(in);
        process.end_ns = take_signed(in);
        /* A diff keeps the last, which is NEW's. */
        if (!page->is_diff || left == 1)
            model->failed |= !jfr_vec_push(&model->processes, process);
    }
    page->process_count = (uint32_t)model->processes.count - page->first_process;
}

static void read_pauses(page_reader *page, jfr_cursor *in)
{
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        profile_pause pause = {.start_ns = add_clamped(page->origin_ns, take_signed(in))};
        pause.duration_ns = take_signed(in);
        page->model->failed |= !jfr_vec_push(&page->model->gc_pauses, pause);
    }
}

static void read_diagnostics(const page_reader *page, jfr_cursor *in)
{
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        jfr_string text = take_text(in);
        diagnose_note(page->listener, "stored-note", "%s: %.*s", page->name, JFR_STRING_ARGS(text));
    }
}

/* Findings do not add up, so they are kept only while they describe all of the live objects. */
static void read_findings(profile *model, jfr_cursor *in)
{
    jfr_string findings = take_text(in);
    if (findings.size > 0)
        model->leak_findings.size = 0;
    if (model->series[KIND_LIVE].samples.count == 0)
        jfr_buffer_put_string(&model->leak_findings, findings);
    model->failed |= model->leak_findings.failed;
}

static uint32_t take_name(jfr_cursor *in, const name_list *names)
{
    uint64_t number = jfr_cursor_varint(in);
    if (number > names->count)
        jfr_cursor_fail(in);
    return number == 0 || in->failed ? 0 : names->items[number - 1];
}

static uint32_t take_location(profile *model, jfr_cursor *in, const name_list *names)
{
    profile_location location = {.class_name = take_name(in, names)};
    location.method_name = take_name(in, names);
    location.line = (int32_t)take_signed(in);
    location.bci = (int32_t)take_signed(in);
    return profile_add_location(model, location);
}

static uint32_t take_thread(profile *model, jfr_cursor *in, const name_list *names)
{
    profile_thread thread = {.name = take_name(in, names)};
    thread.id = take_signed(in);
    thread.java_id = take_signed(in);
    thread.os_id = take_signed(in);
    return profile_add_thread(model, thread);
}

static void read_entries(profile *model, jfr_cursor *in, const name_list *names, jfr_idmap *numbers,
                         uint32_t (*take_entry)(profile *, jfr_cursor *, const name_list *))
{
    model->failed |= !jfr_idmap_put(numbers, 0, 0);
    for (uint64_t number = 0, gap; (gap = jfr_cursor_varint(in)) != 0;) {
        number += gap;
        uint32_t entry = take_entry(model, in, names);
        model->failed |= !jfr_idmap_put(numbers, number, entry);
    }
}

static void read_tables(page_reader *page, jfr_cursor *in)
{
    profile *model = page->model;
    name_list names = {0};
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        uint32_t name = profile_add_string(model, take_text(in));
        model->failed |= !jfr_vec_push(&names, name);
    }
    read_entries(model, in, &names, &page->locations, take_location);
    read_entries(model, in, &names, &page->threads, take_thread);
    jfr_vec_free(&names);
}

static void merge_series(const page_reader *page, profile_series *series,
                         const profile_series *stored)
{
    if (series->samples.count == 0) {
        series->unit = stored->unit;
        series->source = stored->source;
        series->period = stored->period;
    } else if (series->unit != stored->unit) {
        series->unit = UNIT_PLAIN;
        diagnose_note(page->listener, "mixed-units",
                      "the inputs' totals are in different units: use their counts");
    }
    series->truncated_count = add_clamped(series->truncated_count, stored->truncated_count);
}

static void read_series(page_reader *page, jfr_cursor *in)
{
    for (size_t left = jfr_cursor_count(in); left > 0; left--) {
        profile_kind kind;
        profile_series stored = {0};
        if (page->series_count == KIND_COUNT || !find_stored_kind(take_text(in), &kind) ||
            !find_stored_unit(take_text(in), &stored.unit)) {
            jfr_cursor_fail(in);
            return;
        }
        stored.source = profile_add_string(page->model, take_text(in));
        stored.period = take_signed(in);
        take_signed(in); /* The sum of the counts. */
        stored.truncated_count = take_signed(in);
        merge_series(page, &page->model->series[kind], &stored);
        page->series[page->series_count].kind = kind;
        page->series[page->series_count++].block_count = jfr_cursor_varint(in);
    }
}

void read_head(page_reader *page, jfr_cursor *in)
{
    read_settings(page, in);
    read_times(page, in);
    read_processes(page, in);
    read_pauses(page, in);
    read_diagnostics(page, in);
    read_findings(page->model, in);
    read_tables(page, in);
    read_series(page, in);
}

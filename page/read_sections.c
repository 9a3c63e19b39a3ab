/* All sections but the blocks. */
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

static void read_recording(page_reader *page, jfr_cursor *in)
{
    read_times(page, in);
    read_processes(page, in);
    read_pauses(page, in);
}

static const char *take_c_string(profile *model, jfr_cursor *in)
{
    uint32_t string = profile_add_string(model, take_text(in));
    return profile_string_at(model, string).data;
}

/* Damage to the page's own inputs is no damage to this run's, so each comes back as a note. */
static void read_diagnostics(page_reader *page, jfr_cursor *in)
{
    for (size_t left = jfr_cursor_count(in); left > 0; left--) {
        bool is_damage = jfr_cursor_varint(in) == JFR_SEVERITY_DAMAGE;
        take_text(in); /* The code. */
        const char *kind = take_c_string(page->model, in);
        jfr_string text = take_text(in), advice = take_text(in);
        if (in->failed)
            return;
        diagnose_kind(page->listener, "stored-note", *kind ? kind : NULL, "%s: %s%.*s%s%.*s",
                      page->name, is_damage ? "warning: " : "", JFR_STRING_ARGS(text),
                      advice.size > 0 ? "; " : "", JFR_STRING_ARGS(advice));
    }
}

void keep_report(page_reader *page, page_report report, jfr_string json)
{
    jfr_buffer *kept = &page->reports->json[report];
    if (json.size > 0)
        kept->size = 0;
    if (page->keeps_report[report])
        jfr_buffer_put_string(kept, json);
    page->model->failed |= kept->failed;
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

static void read_names(page_reader *page, jfr_cursor *in)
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

/* The fields that both versions have. */
static stored_series take_series(page_reader *page, jfr_cursor *in)
{
    stored_series found = {0};
    profile_series stored = {0};
    jfr_string name = take_text(in);
    bool is_known = find_stored_kind(name, &found.kind);
    if (!find_stored_unit(take_text(in), &stored.unit))
        stored.unit = UNIT_PLAIN;
    stored.source = profile_add_string(page->model, take_text(in));
    stored.period = take_signed(in);
    take_signed(in); /* The sum of the counts. */
    stored.truncated_count = take_signed(in);
    found.blocks_left = jfr_cursor_varint(in);
    if (is_known) {
        merge_series(page, &page->model->series[found.kind], &stored);
    } else if (!in->failed) {
        found.kind = KIND_COUNT;
        diagnose_note(page->listener, "unknown-kind",
                      "%s: its profile '%.*s' is of a later release, and was passed over",
                      page->name, JFR_STRING_ARGS(name));
    }
    return found;
}

static void read_series(page_reader *page, jfr_cursor *in)
{
    stored_series series = take_series(page, in);
    take_text(in); /* The title. */
    series.fields = (unsigned)jfr_cursor_varint(in);
    series.first_snapshot = page->snapshots.count;
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        profile_snapshot snapshot = {.process = (uint32_t)jfr_cursor_varint(in)};
        snapshot.time_ns = take_signed(in);
        page->model->failed |= !jfr_vec_push(&page->snapshots, snapshot);
    }
    series.snapshot_count = page->snapshots.count - series.first_snapshot;
    page->model->failed |= !jfr_vec_push(&page->series, series);
}

section_reader *reader_of_section(jfr_string tag)
{
    static const struct {
        const char *tag;
        section_reader *read;
    } sections[] = {
        {"settings", read_settings},
        {"recording", read_recording},
        {"diagnostics", read_diagnostics},
        {"names", read_names},
        {"labels", read_label_section},
        {"series", read_series},
        {"block", read_block},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(sections); at++) {
        if (jfr_string_is(tag, sections[at].tag))
            return sections[at].read;
    }
    return NULL;
}

void read_version_1_head(page_reader *page, jfr_cursor *in)
{
    read_settings(page, in);
    read_recording(page, in);
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        jfr_string text = take_text(in);
        diagnose_note(page->listener, "stored-note", "%s: %.*s", page->name, JFR_STRING_ARGS(text));
    }
    keep_report(page, REPORT_LEAKS, take_text(in));
    read_names(page, in);
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        stored_series series = take_series(page, in);
        page->model->failed |= !jfr_vec_push(&page->series, series);
    }
}

/* The section of the sets of labels that samples have, and of the slowest spans. */
#include "page/page_reader.h"
#include "page/page_writer.h"

bool number_label_sets(page_writer *page)
{
    const profile *model = page->model;
    page->label_numbers = calloc(jfr_interner_count(&model->labels), sizeof *page->label_numbers);
    if (!page->label_numbers)
        return false;
    for (profile_kind kind = 0; jfr_interner_count(&model->labels) > 1 && kind < KIND_COUNT;
         kind++) {
        JFR_VEC_FOR_EACH (sample, &model->series[kind].samples) {
            uint32_t set = sample->key.labels;
            if (set == 0)
                continue;
            page->blocks[kind].fields |= SERIES_LABELS;
            if (page->label_numbers[set] != 0)
                continue;
            if (!jfr_vec_push(&page->label_sets, set))
                return false;
            page->label_numbers[set] = (uint32_t)page->label_sets.count;
        }
    }
    JFR_VEC_FOR_EACH (span, &model->slowest_spans)
        page->thread_used[span->thread] = true;
    return true;
}

static void put_set(jfr_buffer *out, const profile *model, profile_labels set)
{
    jfr_buffer_put_varint(out, set.count);
    for (uint32_t at = 0; at < set.count; at++) {
        put_text(out, profile_string_at(model, set.items[at].key));
        put_text(out, profile_string_at(model, set.items[at].value));
    }
}

typedef struct {
    int64_t count[KIND_COUNT], total[KIND_COUNT];
} span_sums;

static void add_up_spans(const profile *model, span_sums *sums)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        /* Snapshots do not add up. */
        if (model->series[kind].snapshots.count > 0)
            continue;
        JFR_VEC_FOR_EACH (sample, &model->series[kind].samples) {
            uint32_t number = profile_labels_at(model, sample->key.labels).span;
            if (number == 0 || number > model->slowest_spans.count)
                continue;
            span_sums *to = &sums[number - 1];
            to->count[kind] = add_clamped(to->count[kind], sample->count);
            to->total[kind] = add_clamped(to->total[kind], sample->total);
        }
    }
}

static void put_sums(jfr_buffer *out, const span_sums *sums)
{
    size_t count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        count += sums->count[kind] > 0;
    jfr_buffer_put_varint(out, count);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (sums->count[kind] <= 0)
            continue;
        put_text(out, jfr_string_of(kind_name(kind)));
        put_signed(out, sums->count[kind]);
        put_signed(out, sums->total[kind]);
    }
}

void put_label_section(jfr_buffer *out, const page_writer *page)
{
    const profile *model = page->model;
    jfr_buffer_put_varint(out, page->label_sets.count);
    JFR_VEC_FOR_EACH (index, &page->label_sets) {
        profile_labels set = profile_labels_at(model, *index);
        put_set(out, model, set);
        jfr_buffer_put_varint(out, set.span);
    }
    size_t count = model->slowest_spans.count;
    jfr_buffer_put_varint(out, count);
    span_sums *sums = count > 0 ? calloc(count, sizeof *sums) : NULL;
    out->failed |= count > 0 && !sums;
    if (sums)
        add_up_spans(model, sums);
    for (size_t at = 0; sums && at < count; at++) {
        const profile_span *span = &model->slowest_spans.items[at];
        put_signed(out, span->start_ns);
        put_signed(out, span->duration_ns);
        put_text(out, profile_string_at(model, span->event));
        jfr_buffer_put_varint(out, span->thread);
        put_set(out, model, profile_labels_at(model, span->labels));
        put_sums(out, &sums[at]);
    }
    free(sums);
}

typedef JFR_VEC(profile_label) label_list;

static void take_set(profile *model, jfr_cursor *in, label_list *set)
{
    set->count = 0;
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        profile_label label = {.key = profile_add_string(model, take_text(in))};
        label.value = profile_add_string(model, take_text(in));
        if (label.key == 0 || label.value == 0)
            jfr_cursor_fail(in);
        else
            model->failed |= !jfr_vec_push(set, label);
    }
}

static void read_span(page_reader *page, jfr_cursor *in, label_list *set)
{
    profile *model = page->model;
    profile_span span = {.start_ns = take_signed(in)};
    span.duration_ns = take_signed(in);
    span.event = profile_add_string(model, take_text(in));
    span.thread = translate(&page->threads, jfr_cursor_varint(in), in);
    take_set(model, in, set);
    span.labels = profile_add_labels(model, set->items, set->count, 0);
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--) {
        take_text(in); /* Sums, which the samples give again. */
        take_signed(in);
        take_signed(in);
    }
    if (page->is_first_input)
        model->failed |= !jfr_vec_push(&model->slowest_spans, span);
}

/* The slowest spans of one input are not those of several, so only a page read alone has any. */
void read_label_section(page_reader *page, jfr_cursor *in)
{
    profile *model = page->model;
    label_list set = {0};
    size_t count = jfr_cursor_count(in);
    model->slowest_spans.count = 0;
    model->failed |= !jfr_idmap_put(&page->label_sets, 0, 0);
    for (size_t number = 1; number <= count && !in->failed; number++) {
        take_set(model, in, &set);
        uint32_t span = (uint32_t)jfr_cursor_varint(in);
        uint32_t index =
            profile_add_labels(model, set.items, set.count, page->is_first_input ? span : 0);
        model->failed |= !jfr_idmap_put(&page->label_sets, number, index);
    }
    for (size_t left = jfr_cursor_count(in); left > 0 && !in->failed; left--)
        read_span(page, in, &set);
    jfr_vec_free(&set);
}

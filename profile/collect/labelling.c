/* Gives each sample its labels, and applies the filters on spans and labels. */
#include "profile/collect/collector.h"

#include "profile/labels.h"

static bool merge_spans(collector *self, const jfr_dataset_chunk *chunk,
                        const context_events *context, const constant_numbers *numbers,
                        const uint32_t *label_numbers)
{
    JFR_VEC_FOR_EACH (found, &context->spans) {
        thread_span span = {
            .start_ns = found->start_ns,
            .end_ns = found->end_ns,
            .stream = chunk->stream,
            .thread = numbers->threads[found->thread],
            .labels = label_numbers[found->labels],
            .event = profile_add_string(self->model, jfr_string_of(jfr_type_name(found->type))),
            .is_selected = found->is_selected,
        };
        if (self->spans.list.count == JFR_ABSENT || !jfr_vec_push(&self->spans.list, span))
            return false;
    }
    return true;
}

static uint32_t root_span_of(const collector *self, uint32_t labels)
{
    return label_value(self->model, labels, jfr_string_of(LABEL_ROOT_SPAN_ID));
}

bool merge_labels_and_spans(collector *self, const jfr_dataset_chunk *chunk,
                            const context_events *context, const constant_numbers *numbers,
                            uint32_t **label_numbers)
{
    uint32_t count = jfr_interner_count(&context->label_sets);
    uint32_t *sets = *label_numbers = calloc(count + 1, sizeof *sets);
    if (!sets)
        return false;
    for (uint32_t at = 0; at < count; at++)
        sets[at + 1] = labels_from_text(self->model, jfr_interner_key(&context->label_sets, at));
    bool has_memory = merge_spans(self, chunk, context, numbers, sets);
    JFR_VEC_FOR_EACH (endpoint, &context->endpoints) {
        uint32_t root_span = root_span_of(self, sets[*endpoint]);
        has_memory &= !root_span || jfr_idmap_put(&self->endpoints, root_span, sets[*endpoint]);
    }
    self->span_event_count += context->span_event_count;
    return has_memory;
}

static bool has_label(const profile *model, uint32_t labels, const char *pair)
{
    uint32_t value = label_value(model, labels, label_key_of(pair));
    return jfr_string_is(profile_string_at(model, value), strchr(pair, '=') + 1);
}

/* Each key that is named must have one of the values that are named for it. */
static bool passes_filters(const collector *self, uint32_t labels)
{
    jfr_text_list pairs = self->request.options->labels;
    for (size_t at = 0; at < pairs.count; at++) {
        bool passes = false;
        for (size_t other = 0; other < pairs.count; other++)
            passes |=
                jfr_string_equal(label_key_of(pairs.items[at]), label_key_of(pairs.items[other])) &&
                has_label(self->model, labels, pairs.items[other]);
        if (!passes)
            return false;
    }
    return true;
}

enum {
    FILTERED_OUT = JFR_ABSENT - 1
};

static uint32_t final_labels(const collector *self, uint32_t of_spans, uint32_t own)
{
    uint32_t endpoint = jfr_idmap_get(&self->endpoints, root_span_of(self, own));
    if (endpoint != JFR_ABSENT)
        own = labels_merge(self->model, endpoint, own);
    uint32_t labels = labels_merge(self->model, of_spans, own);
    if (!passes_filters(self, labels))
        return FILTERED_OUT;
    unsigned key_fields = self->request.options->key_fields;
    return (key_fields & KEY_TRACE_IDS) ? labels
           : (key_fields & KEY_LABELS)  ? labels_without_trace_ids(self->model, labels)
                                        : 0;
}

bool label_sample(collector *self, sample_key *key, uint32_t span_labels)
{
    uint64_t pair = (uint64_t)span_labels << 32 | key->labels;
    if (pair == 0 && self->request.options->labels.count == 0)
        return true;
    uint32_t labels = jfr_idmap_get(&self->final_labels, pair);
    if (labels == JFR_ABSENT) {
        labels = final_labels(self, span_labels, key->labels);
        self->model->failed |= !jfr_idmap_put(&self->final_labels, pair, labels);
    }
    key->labels = labels;
    return labels != FILTERED_OUT;
}

static bool is_asked_for(void *context, const profile_span *span)
{
    const collector *self = context;
    return span->start_ns <= self->request.to_ns &&
           add_clamped(span->start_ns, span->duration_ns) >= self->request.from_ns &&
           passes_filters(self, span->labels);
}

void prepare_spans(collector *self)
{
    spans_sort(&self->spans, self->model, self->dataset);
    size_t count = self->request.options->slowest_span_count;
    if (count > 0)
        spans_list_slowest(&self->spans, self->model, count, is_asked_for, self);
}

bool spans_lack_samples(const collector *self)
{
    size_t process_count = self->dataset->streams.processes.count;
    time_span *extents = self->spans.list.count ? calloc(process_count, sizeof *extents) : NULL;
    if (!extents)
        return self->spans.list.count > 0;
    JFR_VEC_FOR_EACH (span, &self->spans.list) {
        if (!span->is_selected)
            continue;
        time_span *extent = &extents[dataset_stream(self->dataset, span->stream)->process];
        extent->start_ns =
            extent->end_ns ? JFR_MIN(extent->start_ns, span->start_ns) : span->start_ns;
        extent->end_ns = JFR_MAX(extent->end_ns, span->end_ns);
    }
    bool lacks = false;
    JFR_VEC_FOR_EACH (entry, &self->pending.entries) {
        time_span extent = extents[dataset_stream(self->dataset, entry->stream)->process];
        lacks |= !entry->fits_spans && entry->row_count > 0 &&
                 entry->chunk.start_ns <= extent.end_ns && entry->chunk.end_ns >= extent.start_ns;
    }
    free(extents);
    return lacks;
}

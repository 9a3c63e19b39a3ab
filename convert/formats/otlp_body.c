#include "convert/formats/otlp_body.h"

#include "dataset/labels.h"

#include <otlp.pb-c.h>

/* Most stacks have one class and one sample, and plain arrays find those without hashing. */
typedef struct {
    profile_frame object_class;
    uint32_t stack; /* The body's; 0 until known. */
} last_stack;

typedef struct {
    uint32_t name, id; /* Attributes. */
    bool is_known;
} thread_attributes;

typedef struct {
    uint32_t link, labels; /* The body's. */
    bool is_known;
} label_attributes;

typedef struct {
    otlp_body *body;
    last_stack *stacks;              /* By the model's stack. */
    thread_attributes *threads;      /* By the model's thread. */
    label_attributes *labels;        /* By the model's labels. */
    JFR_VEC(uint32_t) first_samples; /* By the body's stack, less one. */
    jfr_interner other_identities;
    JFR_VEC(uint32_t) other_samples; /* By those. */
    jfr_buffer packed;
} body_builder;

static bool has_timed_events(const profile_series *series, bool timestamps)
{
    return timestamps && series->timed_events.count > 0;
}

static size_t items_of(const profile_series *series, bool timestamps)
{
    return has_timed_events(series, timestamps) ? series->timed_events.count
                                                : series->samples.count;
}

size_t otlp_item_count(const profile *model, bool timestamps)
{
    size_t count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        count += items_of(&model->series[kind], timestamps);
    return count;
}

static uint32_t add_attribute(otlp_body *body, const char *key, jfr_string text, int64_t number)
{
    if (text.size == 0 && number == 0)
        return 0;
    location_table *table = &body->table;
    otlp_attribute entry = {location_table_string(table, jfr_string_of(key)), 0, number};
    text = location_table_clean(table, text);
    entry.text = location_table_intern(table, &body->attribute_texts, text.data, text.size);
    return location_table_intern(table, &body->attributes, &entry, sizeof entry);
}

/* Frames that differ only in how they were compiled are one location, so stacks can coincide. */
static uint32_t add_stack(body_builder *b, const sample_key *key)
{
    location_table *table = &b->body->table;
    last_stack *last = &b->stacks[key->stack];
    if (!last->stack || last->object_class != key->object_class) {
        location_table_set_stack(table, key);
        Otlp__Stack stack = OTLP__STACK__INIT;
        stack.location_indices = (int32_t *)table->stack.items;
        stack.n_location_indices = table->stack.count;
        uint8_t *bytes = jfr_buffer_reserve(&b->packed, proto_max_bytes(table->stack.count));
        table->failed |= !bytes;
        size_t size = bytes ? otlp__stack__pack(&stack, bytes) : 0;
        last->stack = location_table_intern(table, &b->body->stacks, bytes, size);
        last->object_class = key->object_class;
    }
    return last->stack;
}

/* Ids become a link, and the other labels attributes. */
static label_attributes add_labels(otlp_body *body, uint32_t labels)
{
    trace_ids ids = trace_ids_of(body->model, labels);
    profile_labels set = profile_labels_at(body->model, labels);
    uint32_t attributes[MAX_LABELS];
    size_t count = 0;
    for (const profile_label *label = set.items; label < set.items + set.count; label++) {
        jfr_string key = profile_string_at(body->model, label->key);
        /* A sample may have a key only once. */
        bool is_taken = jfr_string_is(key, "thread.name") || jfr_string_is(key, "thread.id");
        if (!is_taken && !body->shape->drops_labels && !(ids.span && label_is_trace_id(key)))
            attributes[count++] =
                add_attribute(body, key.data, profile_string_at(body->model, label->value), 0);
    }
    location_table *table = &body->table;
    uint32_t link = location_table_intern(table, &body->links, &ids, sizeof ids);
    return (label_attributes){
        link, location_table_intern(table, &body->labels, attributes, count * sizeof *attributes),
        true};
}

static otlp_identity identity_of(body_builder *b, profile_kind kind, const sample_key *key)
{
    otlp_body *body = b->body;
    thread_attributes *thread = &b->threads[key->thread];
    /* Where attributes make series, a pool of threads would use them up. */
    if (!thread->is_known && !body->shape->server->max_series) {
        const profile_thread *about = profile_thread_at(body->model, key->thread);
        thread->name =
            add_attribute(body, "thread.name", profile_string_at(body->model, about->name), 0);
        thread->id = add_attribute(body, "thread.id", jfr_string_of(""), about->java_id);
        thread->is_known = true;
    }
    label_attributes *labels = &b->labels[key->labels];
    if (!labels->is_known)
        *labels = add_labels(body, key->labels);
    return (otlp_identity){key->process, kind,       add_stack(b, key), labels->link,
                           thread->name, thread->id, labels->labels};
}

/* The index of the body's sample with this identity, or the next free one. */
static uint32_t find_sample(body_builder *b, const otlp_identity *identity)
{
    location_table *table = &b->body->table;
    uint32_t fresh = (uint32_t)b->body->samples.count;
    while (identity->stack > b->first_samples.count && !table->failed)
        table->failed |= !jfr_vec_push(&b->first_samples, JFR_ABSENT);
    if (table->failed)
        return fresh;
    uint32_t first = b->first_samples.items[identity->stack - 1];
    if (first == JFR_ABSENT)
        return b->first_samples.items[identity->stack - 1] = fresh;
    if (memcmp(&b->body->samples.items[first].identity, identity, sizeof *identity) == 0)
        return first;
    uint32_t other = location_table_intern(table, &b->other_identities, identity, sizeof *identity);
    if (other == b->other_samples.count)
        table->failed |= !jfr_vec_push(&b->other_samples, fresh);
    return table->failed ? fresh : b->other_samples.items[other];
}

/* The body's sample for one of the model's, or NULL when memory runs out. */
static otlp_sample *add_sample(body_builder *b, profile_kind kind, const profile_sample *sample)
{
    otlp_body *body = b->body;
    otlp_identity identity = identity_of(b, kind, &sample->key);
    if (body->table.failed)
        return NULL;
    uint32_t index = find_sample(b, &identity);
    if (index == body->samples.count)
        body->table.failed |= !jfr_vec_push(&body->samples, (otlp_sample){.identity = identity});
    return body->table.failed ? NULL : &body->samples.items[index];
}

static void add_totals(body_builder *b, profile_kind kind, item_range range)
{
    const profile_sample *samples = b->body->model->series[kind].samples.items;
    for (size_t index = range.first; index < range.end; index++) {
        otlp_sample *sum = add_sample(b, kind, &samples[index]);
        if (!sum)
            return;
        sum->count = add_clamped(sum->count, samples[index].count);
        sum->total = add_clamped(sum->total, samples[index].total);
    }
}

static void add_timed_events(body_builder *b, profile_series *series, profile_kind kind,
                             item_range range)
{
    otlp_body *body = b->body;
    timed_event_groups *groups = &body->timed_events[kind];
    *groups =
        timed_event_groups_over(series->timed_events.items + range.first, range.end - range.first);
    size_t first = body->samples.count;
    atomic_bool *is_used = calloc(series->samples.count, sizeof *is_used);
    uint32_t *group_of = calloc(series->samples.count, sizeof *group_of);
    bool ok = is_used && group_of;
    if (ok)
        timed_event_groups_mark_used(groups, is_used, body->options->jobs);
    for (size_t index = 0; ok && index < series->samples.count; index++) {
        if (!is_used[index])
            continue;
        otlp_sample *sample = add_sample(b, kind, &series->samples.items[index]);
        ok = sample != NULL;
        if (ok)
            sample->group = group_of[index] = (uint32_t)(sample - body->samples.items - first);
    }
    ok = ok && timed_event_groups_sort(groups, group_of, body->samples.count - first,
                                       body->options->jobs);
    body->table.failed |= !ok;
    free(is_used);
    free(group_of);
}

static void add_kind(body_builder *b, profile_series *series, profile_kind kind, item_range range)
{
    if (has_timed_events(series, format_asked(b->body->options, JFR_CONVERT_TIMESTAMPS)))
        add_timed_events(b, series, kind, range);
    else
        add_totals(b, kind, range);
}

static void add_range(otlp_body *body, profile *model, item_range range)
{
    body_builder b = {.body = body};
    b.stacks = calloc(profile_stack_count(model), sizeof *b.stacks);
    b.threads = calloc(jfr_interner_count(&model->threads), sizeof *b.threads);
    b.labels = calloc(jfr_interner_count(&model->labels), sizeof *b.labels);
    body->table.failed |= !b.stacks || !b.threads || !b.labels;
    size_t before = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT && !body->table.failed; kind++) {
        size_t after = before + items_of(&model->series[kind],
                                         format_asked(body->options, JFR_CONVERT_TIMESTAMPS));
        size_t first = JFR_MAX(range.first, before), end = JFR_MIN(range.end, after);
        if (first < end)
            add_kind(&b, &model->series[kind], kind, (item_range){first - before, end - before});
        before = after;
    }
    free(b.stacks);
    free(b.threads);
    free(b.labels);
    jfr_vec_free(&b.first_samples);
    jfr_interner_free(&b.other_identities);
    jfr_vec_free(&b.other_samples);
    jfr_buffer_free(&b.packed);
}

static void add_origins(otlp_body *body)
{
    static const char *const names[ORIGIN_COUNT] = {"", "jvm", "native", "kernel"};
    for (uint32_t index = 1; index < jfr_interner_count(&body->table.locations); index++) {
        uint32_t origin = location_at(&body->table, index)->origin;
        if (!body->origin_attributes[origin])
            body->origin_attributes[origin] =
                add_attribute(body, "profile.frame.type", jfr_string_of(names[origin]), 0);
    }
}

static int compare_samples(const void *a, const void *b)
{
    const otlp_identity *x = a, *y = b;
    if (x->process != y->process)
        return x->process < y->process ? -1 : 1;
    return x->kind != y->kind ? (x->kind < y->kind ? -1 : 1) : memcmp(x, y, sizeof *x);
}

/* They are in order of kind already, which is enough for one process. */
static void order_by_process(otlp_body *body)
{
    JFR_VEC_FOR_EACH (sample, &body->samples) {
        if (sample->identity.process != body->samples.items->identity.process) {
            jfr_vec_sort(&body->samples, compare_samples);
            return;
        }
    }
}

void otlp_body_init(otlp_body *body, const profile *model, const format_options *options,
                    const otlp_shape *shape)
{
    *body = (otlp_body){.model = model, .options = options, .shape = shape};
    location_table *table = &body->table;
    location_table_init(table, model);
    location_table_intern(table, &body->stacks, "", 0);
    location_table_intern(table, &body->links, &(trace_ids){0}, sizeof(trace_ids));
    location_table_intern(table, &body->labels, "", 0);
    location_table_intern(table, &body->attributes, &(otlp_attribute){0}, sizeof(otlp_attribute));
    location_table_intern(table, &body->attribute_texts, "", 0);
}

bool otlp_body_set_samples(otlp_body *body, profile *model, item_range range)
{
    body->samples.count = 0;
    location_table_follow_model(&body->table);
    add_range(body, model, range);
    add_origins(body);
    order_by_process(body);
    return !body->table.failed;
}

size_t otlp_body_largest_profile(const otlp_body *body)
{
    size_t largest = 0;
    for (size_t first = 0, at = 0; at < body->samples.count; at++) {
        const otlp_identity *a = &body->samples.items[first].identity,
                            *b = &body->samples.items[at].identity;
        first = a->process == b->process && a->kind == b->kind ? first : at;
        largest = JFR_MAX(largest, at + 1 - first);
    }
    return largest;
}

size_t otlp_body_series_count(const otlp_body *body)
{
    jfr_interner seen = {0};
    bool fits = true;
    JFR_VEC_FOR_EACH (sample, &body->samples) {
        uint32_t key[] = {sample->identity.process, sample->identity.kind, sample->identity.labels};
        fits = fits && jfr_intern(&seen, key, sizeof key) != JFR_ABSENT;
    }
    size_t count = 2 * (size_t)jfr_interner_count(&seen); /* Of totals, and of counts. */
    jfr_interner_free(&seen);
    return fits ? count : SIZE_MAX;
}

void otlp_body_free(otlp_body *body)
{
    location_table_free(&body->table);
    jfr_interner_free(&body->stacks);
    jfr_interner_free(&body->links);
    jfr_interner_free(&body->labels);
    jfr_interner_free(&body->attributes);
    jfr_interner_free(&body->attribute_texts);
    jfr_vec_free(&body->samples);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        timed_event_groups_free(&body->timed_events[kind]);
}

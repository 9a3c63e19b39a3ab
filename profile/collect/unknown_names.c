/* Event types and labels that the user named and the recordings lack, and what may have been meant.
 */
#include "profile/collect/collector.h"

#include "base/nearest.h"
#include "profile/labels.h"

enum {
    MAX_LISTED = 8
};

static bool remember(jfr_interner *names, const char *name)
{
    return jfr_intern(names, name, strlen(name)) != JFR_ABSENT;
}

/* A field of a custom event may be mistaken for a label. The entry is "FIELD" NUL "EVENT". */
static bool remember_fields(collector *self, const jfr_type *type)
{
    label_fields fields = {0};
    jfr_buffer entry = {0};
    bool has_memory = find_span_labels(&fields, type);
    JFR_VEC_FOR_EACH (field, &fields) {
        entry.size = 0;
        jfr_buffer_printf(&entry, "%s%c%s", field->key ? field->key : "", 0, jfr_type_name(type));
        has_memory &=
            !entry.failed && jfr_intern(&self->span_fields, entry.data, entry.size) != JFR_ABSENT;
    }
    jfr_vec_free(&fields);
    jfr_buffer_free(&entry);
    return has_memory;
}

bool remember_names(collector *self, const jfr_schema *schema)
{
    const collect_options *options = self->request.options;
    if (schema == self->named_schema || !(options->event || options->spans.count ||
                                          options->labels.count || options->by_labels.count))
        return true;
    jfr_schema_release(self->named_schema);
    self->named_schema = jfr_schema_retain(schema);
    bool has_memory = true;
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!jfr_type_is_event(type))
            continue;
        has_memory &= remember(&self->event_names, jfr_type_name(type)) &&
                      remember(&self->event_names, jfr_type_modern_name(type));
        bool is_custom = !jfr_string_starts_with(jfr_string_of(jfr_type_modern_name(type)), "jdk.");
        if (can_be_span(type) && (is_custom || request_names_span(&self->request, type)))
            has_memory &= remember_fields(self, type);
    }
    return has_memory;
}

bool has_event_type(const collector *self, const char *name)
{
    JFR_VEC_FOR_EACH (known, &self->event_names.keys) {
        if (event_is_named(known->data, name))
            return true;
    }
    return false;
}

static const char *without_package(const char *name)
{
    return strchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

void put_nearest_event_type(jfr_buffer *out, const collector *self, const char *name)
{
    nearest_word nearest = nearest_to(jfr_string_of(without_package(name)));
    JFR_VEC_FOR_EACH (known, &self->event_names.keys)
        nearest_word_consider(&nearest, without_package(known->data));
    size_t listed = 0;
    JFR_VEC_FOR_EACH (known, &self->event_names.keys) {
        if (nearest.best && event_is_named(known->data, nearest.best) && listed < MAX_LISTED)
            jfr_buffer_printf(out, "%s%s", listed++ ? " or " : "; did you mean ", known->data);
    }
    jfr_buffer_put_text(out, listed ? "?" : "");
}

/* The keys of all labels that were met or, with a key, its values. */
static void list_labels(profile *model, jfr_string key, jfr_interner *names)
{
    for (uint32_t index = 1; index < jfr_interner_count(&model->labels); index++) {
        profile_labels set = profile_labels_at(model, index);
        for (const profile_label *label = set.items; label < set.items + set.count; label++) {
            jfr_string name = profile_string_at(model, label->key);
            if (key.data && !jfr_string_equal(name, key))
                continue;
            name = key.data ? profile_string_at(model, label->value) : name;
            model->failed |= !remember(names, name.data);
        }
    }
}

static void put_choices(jfr_buffer *out, const jfr_interner *names, jfr_string word)
{
    nearest_word nearest = nearest_to(word);
    size_t listed = 0;
    JFR_VEC_FOR_EACH (name, &names->keys) {
        nearest_word_consider(&nearest, name->data);
        if (listed++ < MAX_LISTED)
            jfr_buffer_printf(out, "%s%.*s", listed > 1 ? ", " : "",
                              JFR_STRING_ARGS(jfr_string_cut(*name, 40)));
    }
    if (listed > MAX_LISTED)
        jfr_buffer_printf(out, " and %zu more", listed - MAX_LISTED);
    if (nearest.best)
        jfr_buffer_printf(out, "; did you mean %s?", nearest.best);
}

static bool is_asked_span(const collector *self, const char *event)
{
    jfr_text_list spans = self->request.options->spans;
    for (size_t at = 0; at < spans.count; at++) {
        if (event_is_named(event, spans.items[at]))
            return true;
    }
    return false;
}

static jfr_status check_key(const collector *self, const jfr_interner *keys, jfr_string key,
                            jfr_error *err)
{
    if (jfr_interner_find(keys, key.data, key.size) != JFR_ABSENT)
        return JFR_OK;
    const char *holder = NULL;
    JFR_VEC_FOR_EACH (entry, &self->span_fields.keys) {
        const char *event = strchr(entry->data, 0) + 1;
        if (jfr_string_is(key, entry->data) && is_asked_span(self, event))
            return JFR_OK; /* No event had a value for it. */
        holder = !holder && jfr_string_is(key, entry->data) ? event : holder;
    }
    const jfr_listener *listener = &self->dataset->listener;
    if (holder)
        return fail_and_advise(listener, "label-of-span", err,
                               "there is no label '%.*s', but %s has such a field",
                               JFR_STRING_ARGS(key), holder);
    if (jfr_interner_count(keys) == 0)
        return fail_and_advise(listener, "label-of-span", err,
                               "there is no label '%.*s', nor any other", JFR_STRING_ARGS(key));
    jfr_buffer choices = {0};
    put_choices(&choices, keys, key);
    jfr_error_set(err, JFR_INVALID, "there is no label '%.*s'; the labels are %s",
                  JFR_STRING_ARGS(key), jfr_buffer_text(&choices));
    jfr_buffer_free(&choices);
    return JFR_INVALID;
}

static void note_unknown_value(const collector *self, const char *pair)
{
    const char *value = strchr(pair, '=') + 1;
    jfr_interner values = {0};
    list_labels(self->model, label_key_of(pair), &values);
    if (*value && jfr_interner_count(&values) > 0 &&
        jfr_interner_find(&values, value, strlen(value)) == JFR_ABSENT) {
        jfr_buffer choices = {0};
        put_choices(&choices, &values, jfr_string_of(value));
        diagnose_note(&self->dataset->listener, "unknown-label-value",
                      "nothing is labelled %s; the values are %s", pair, jfr_buffer_text(&choices));
        jfr_buffer_free(&choices);
    }
    jfr_interner_free(&values);
}

static jfr_status check_labels(const collector *self, const jfr_interner *keys, jfr_error *err)
{
    const collect_options *options = self->request.options;
    for (size_t at = 0; at < options->by_labels.count; at++)
        JFR_TRY(check_key(self, keys, jfr_string_of(options->by_labels.items[at]), err));
    for (size_t at = 0; at < options->labels.count; at++) {
        JFR_TRY(check_key(self, keys, label_key_of(options->labels.items[at]), err));
        note_unknown_value(self, options->labels.items[at]);
    }
    return JFR_OK;
}

jfr_status check_names(const collector *self, jfr_error *err)
{
    const collect_options *options = self->request.options;
    for (size_t at = 0; at < options->spans.count; at++) {
        if (has_event_type(self, options->spans.items[at]))
            continue;
        jfr_buffer nearest = {0};
        put_nearest_event_type(&nearest, self, options->spans.items[at]);
        jfr_error_set(err, JFR_INVALID, "the input has no event type %s%s",
                      options->spans.items[at], jfr_buffer_text(&nearest));
        jfr_buffer_free(&nearest);
        return JFR_INVALID;
    }
    if (options->labels.count + options->by_labels.count == 0)
        return JFR_OK;
    jfr_interner keys = {0};
    list_labels(self->model, (jfr_string){0}, &keys);
    jfr_status status = check_labels(self, &keys, err);
    jfr_interner_free(&keys);
    return status;
}

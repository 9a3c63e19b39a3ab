#include "dataset/chunk_context.h"

#include "base/text.h"

#include <stdio.h>

enum {
    ROWS_AT_ONCE = 64
};

const char *const context_event_names[CONTEXT_EVENT_COUNT] = {
    "jdk.ActiveSetting", "jdk.JVMInformation", SELF_CHECK_LOST, SELF_CHECK_CPU, SELF_CHECK_BACKOFF};

static void copy_cut(char *to, size_t room, jfr_string text)
{
    text = jfr_string_cut(text, room - 1);
    snprintf(to, room, "%.*s", JFR_STRING_ARGS(text));
}

static jvm_identity jvm_identity_of(const jfr_event *event)
{
    jvm_identity jvm = {.pid = jfr_value_long(jfr_event_get(event, "pid")),
                        .start_ms = jfr_value_long(jfr_event_get(event, "jvmStartTime"))};
    copy_cut(jvm.name, sizeof jvm.name, jfr_value_string(jfr_event_get(event, "jvmName")));
    copy_cut(jvm.version, sizeof jvm.version, jfr_value_string(jfr_event_get(event, "jvmVersion")));
    return jvm;
}

bool chunk_context_add(chunk_context *context, const jfr_event *event)
{
    const char *name = jfr_type_modern_name(event->type);
    if (strcmp(name, "jdk.JVMInformation") == 0) {
        context->jvm = jvm_identity_of(event);
        return true;
    }
    if (strcmp(name, "jdk.ActiveSetting") != 0) {
        int64_t time_ns = jfr_event_start_ns(event);
        if (time_ns >= context->from_ns && time_ns <= context->to_ns)
            self_check_add_event(&context->check, event);
        return true;
    }
    jfr_setting setting = {
        .type_id = (uint64_t)jfr_value_long(jfr_event_get(event, "id")),
        .name = jfr_value_string(jfr_event_get(event, "name")),
        .value = jfr_value_string(jfr_event_get(event, "value")),
        .ticks = jfr_value_long(jfr_value_field(event->value, jfr_type_field(event->type, 0))),
    };
    return jfr_vec_push(&context->settings, setting);
}

jfr_status chunk_context_select(jfr_query *query, const jfr_schema *schema, uint32_t tag,
                                jfr_error *err)
{
    for (size_t at = 0; at < CONTEXT_EVENT_COUNT; at++)
        JFR_TRY(jfr_query_select(query, jfr_schema_find_type(schema, context_event_names[at]), tag,
                                 NULL, 0, err));
    return JFR_OK;
}

bool chunk_context_add_row(const jfr_dataset_chunk *chunk, const jfr_row *row)
{
    jfr_event event;
    return chunk_context_of(chunk)->is_complete ||
           !jfr_chunk_event_at(chunk->chunk, row->offset_bytes, &event) ||
           chunk_context_add(chunk_context_of(chunk), &event);
}

static bool add_events(const jfr_dataset_chunk *chunk, const jfr_query *query, uint64_t left)
{
    jfr_events events = chunk->events;
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count; left > 0 && (count = jfr_events_next_rows(&events, query, rows,
                                                                 JFR_MIN(left, ROWS_AT_ONCE)));
         left -= count) {
        for (size_t at = 0; at < count; at++) {
            if (!chunk_context_add_row(chunk, &rows[at]))
                return false;
        }
    }
    return true;
}

jfr_status chunk_context_find(const jfr_dataset_chunk *chunk, const uint64_t *counts,
                              jfr_error *err)
{
    if (chunk_context_of(chunk)->is_complete)
        return JFR_OK;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    jfr_query *query;
    JFR_TRY(jfr_query_new(&query, schema, err));
    jfr_status status = chunk_context_select(query, schema, 0, err);
    uint64_t expected = 0;
    for (size_t at = 0; at < CONTEXT_EVENT_COUNT; at++) {
        const jfr_type *type = jfr_schema_find_type(schema, context_event_names[at]);
        if (jfr_type_is_event(type))
            expected += counts ? counts[jfr_type_index(type)] : UINT32_MAX;
    }
    if (status == JFR_OK && !add_events(chunk, query, expected))
        status = jfr_fail_nomem(err);
    jfr_query_free(query);
    chunk_context_of(chunk)->is_complete = true;
    return status;
}

void chunk_context_free(chunk_context *context)
{
    jfr_vec_free(&context->settings);
    jfr_vec_free(&context->stretches);
    *context = (chunk_context){0};
}

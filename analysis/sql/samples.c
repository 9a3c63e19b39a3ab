#include "analysis/sql/samples.h"

#include "base/json.h"
#include "profile/collect/collect.h"

enum {
    SAMPLES_KIND,
    SAMPLES_JVM,
    SAMPLES_THREAD,
    SAMPLES_JAVA_THREAD_ID,
    SAMPLES_STATE,
    SAMPLES_CLASS,
    SAMPLES_TOP_FRAME,
    SAMPLES_STACK_ID,
    SAMPLES_COUNT,
    SAMPLES_TOTAL,
    SAMPLES_UNIT,
    SAMPLES_LABELS,
    SAMPLES_STACK_TRACE,
    SAMPLES_TIME,
};

static const sql_column columns[] = {
    [SAMPLES_KIND] = {"kind", SQL_TEXT, false},
    [SAMPLES_JVM] = {"jvm", SQL_INTEGER, false},
    [SAMPLES_THREAD] = {"thread", SQL_TEXT, false},
    [SAMPLES_JAVA_THREAD_ID] = {"javaThreadId", SQL_INTEGER, false},
    [SAMPLES_STATE] = {"state", SQL_TEXT, false},
    [SAMPLES_CLASS] = {"class", SQL_TEXT, false},
    [SAMPLES_TOP_FRAME] = {"topFrame", SQL_TEXT, false},
    [SAMPLES_STACK_ID] = {"stackId", SQL_INTEGER, false},
    [SAMPLES_COUNT] = {"count", SQL_INTEGER, false},
    [SAMPLES_TOTAL] = {"total", SQL_INTEGER, false},
    [SAMPLES_UNIT] = {"unit", SQL_TEXT, false},
    [SAMPLES_LABELS] = {"labels", SQL_JSON, false},
    [SAMPLES_STACK_TRACE] = {"stackTrace", SQL_TEXT, true},
    [SAMPLES_TIME] = {"time_ns", SQL_INTEGER, true},
};

unsigned samples_key_fields(const query_words *query)
{
    static const struct {
        const char *word;
        unsigned field;
    } needs[] = {
        {"labels", KEY_LABELS | KEY_TRACE_IDS},
        {"thread", KEY_THREAD},
        {"javaThreadId", KEY_THREAD},
        {"state", KEY_STATE},
        {"jvm", KEY_PROCESS},
        {"line", KEY_LINE},
        {"app_line", KEY_LINE},
    };
    unsigned fields = query->takes_all ? KEY_THREAD | KEY_STATE | KEY_PROCESS | KEY_LABELS : 0;
    for (size_t at = 0; at < JFR_COUNT_OF(needs); at++)
        fields |= query_has(query, needs[at].word, "") ? needs[at].field : 0;
    return fields;
}

static sql_value string_or_null(const profile *model, uint32_t string)
{
    return string ? sql_text(profile_string_at(model, string)) : (sql_value){0};
}

static sql_value integer_or_null(int64_t number)
{
    return number ? sql_integer(number) : (sql_value){0};
}

static sql_value labels_as_json(const profile *model, uint32_t set, jfr_buffer *scratch)
{
    profile_labels labels = profile_labels_at(model, set);
    if (set == 0 || labels.count == 0)
        return (sql_value){0};
    jfr_json json = {.out = scratch};
    jfr_json_begin_object(&json, NULL);
    for (const profile_label *each = labels.items; each < labels.items + labels.count; each++)
        jfr_json_string(&json, profile_string_at(model, each->key).data,
                        profile_string_at(model, each->value));
    jfr_json_end_object(&json);
    return sql_text(jfr_buffer_string(scratch));
}

static sql_value samples_value(sql_table *table, size_t row, size_t column, jfr_buffer *scratch)
{
    samples_table *samples = (samples_table *)table;
    const profile *model = samples->stacks->of_samples;
    size_t kind = samples->latest_kind =
        find_range(samples->first_rows, KIND_COUNT + 1, samples->latest_kind, row);
    const profile_sample *sample =
        &model->series[kind].samples.items[row - samples->first_rows[kind]];
    const sample_key *key = &sample->key;
    switch (column) {
    case SAMPLES_KIND:
        return sql_text(jfr_string_of(kind_name((profile_kind)kind)));
    case SAMPLES_JVM:
        return model->processes.count ? sql_integer(key->process) : (sql_value){0};
    case SAMPLES_THREAD:
        return string_or_null(model, profile_thread_at(model, key->thread)->name);
    case SAMPLES_JAVA_THREAD_ID:
        return integer_or_null(profile_thread_at(model, key->thread)->java_id);
    case SAMPLES_STATE:
        return string_or_null(model, key->state);
    case SAMPLES_CLASS: {
        const profile_location *named =
            profile_location_at(model, frame_location(key->object_class));
        put_class_name(scratch, profile_string_at(model, named->method_name),
                       (name_style){.dot = true});
        return scratch->size ? sql_text(jfr_buffer_string(scratch)) : (sql_value){0};
    }
    case SAMPLES_TOP_FRAME:
        return stack_frame_at(samples->stacks, key->stack, 0, scratch);
    case SAMPLES_STACK_ID:
        return sql_integer(key->stack);
    case SAMPLES_COUNT:
        return sql_integer(sample->count);
    case SAMPLES_TOTAL:
        return sql_integer(sample->total);
    case SAMPLES_UNIT:
        return sql_text(jfr_string_of(unit_name(model->series[kind].unit)));
    case SAMPLES_LABELS:
        return labels_as_json(model, key->labels, scratch);
    case SAMPLES_STACK_TRACE:
        return stack_text(samples->stacks, key->stack, INT64_MAX, scratch);
    default:
        return integer_or_null(key->time_ns);
    }
}

void samples_table_init(samples_table *samples, stack_store *stacks)
{
    *samples = (samples_table){.stacks = stacks};
    for (size_t kind = 0; stacks->of_samples && kind < KIND_COUNT; kind++)
        samples->first_rows[kind + 1] =
            samples->first_rows[kind] + stacks->of_samples->series[kind].samples.count;
    samples->table = (sql_table){columns, JFR_COUNT_OF(columns), samples->first_rows[KIND_COUNT],
                                 samples_value, NULL};
}

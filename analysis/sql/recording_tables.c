#include "analysis/sql/recording_tables.h"

#include "analysis/sql/event_columns.h"
#include "base/clamped.h"

static sql_value stored_value(sql_table *base, size_t row, size_t column, jfr_buffer *scratch)
{
    (void)scratch;
    return ((value_table *)base)->values.items[row * base->column_count + column];
}

static void begin_table(value_table *table, const sql_column *columns, size_t count)
{
    table->table = (sql_table){columns, count, 0, stored_value, NULL};
}

static void add_value(value_table *table, sql_value value)
{
    if (value.type == SQL_TEXT) {
        value.text.data = jfr_arena_copy(&table->texts, value.text.data, value.text.size);
        table->failed |= !value.text.data;
    }
    table->failed |= !jfr_vec_push(&table->values, value);
    table->table.row_count = table->values.count / table->table.column_count;
}

/* Empty text and 0 stand for what the recording does not say. */
static void add_text(value_table *table, const char *text)
{
    add_value(table, sql_text(jfr_string_of(text && *text ? text : NULL)));
}

static void add_number(value_table *table, int64_t number)
{
    add_value(table, number ? sql_integer(number) : (sql_value){0});
}

static void add_time(value_table *table, int64_t time_ns)
{
    jfr_buffer text = {0};
    add_value(table, time_ns ? sql_time(&text, &(calendar){0}, time_ns) : (sql_value){0});
    add_number(table, time_ns);
    table->failed |= text.failed;
    jfr_buffer_free(&text);
}

static void add_producers(value_table *table, unsigned producers)
{
    jfr_buffer names = {0};
    for (producer_kind producer = 0; producer < PRODUCER_COUNT; producer++) {
        if (producers & PRODUCER_BIT(producer))
            jfr_buffer_printf(&names, "%s%s", names.size ? ", " : "", producer_name(producer));
    }
    add_text(table, jfr_buffer_text(&names));
    table->failed |= names.failed;
    jfr_buffer_free(&names);
}

void make_jvms_table(value_table *table, const jfr_dataset *dataset)
{
    static const sql_column columns[] = {
        {"jvm", SQL_INTEGER, false},
        {"pid", SQL_INTEGER, false},
        {"name", SQL_TEXT, false},
        {"version", SQL_TEXT, false},
        {"producers", SQL_TEXT, false},
        {"jvmStartTime", SQL_TEXT, false},
        {"jvmStartTime_ns", SQL_INTEGER, true},
        {"startTime", SQL_TEXT, false},
        {"startTime_ns", SQL_INTEGER, true},
        {"endTime", SQL_TEXT, false},
        {"endTime_ns", SQL_INTEGER, true},
        {"duration_ns", SQL_INTEGER, false},
    };
    begin_table(table, columns, JFR_COUNT_OF(columns));
    for (size_t at = 0; dataset && at < dataset->streams.processes.count; at++) {
        const process_info *process = &dataset->streams.processes.items[at];
        int64_t start_ns = JFR_MIN(JFR_MAX(process->start_ns, dataset->from_ns), process->end_ns);
        int64_t end_ns = JFR_MAX(JFR_MIN(process->end_ns, dataset->to_ns), start_ns);
        add_value(table, sql_integer((int64_t)at));
        add_number(table, process->jvm.pid);
        add_text(table, process->jvm.name);
        add_text(table, process->jvm.version);
        add_producers(table, process->producers);
        add_time(table, multiply_clamped(process->jvm.start_ms, NS_PER_SECOND / 1000));
        add_time(table, start_ns);
        add_time(table, end_ns);
        add_value(table, sql_integer(subtract_clamped(end_ns, start_ns)));
    }
}

void make_settings_table(value_table *table, const event_types *types, const jfr_dataset *dataset)
{
    static const sql_column columns[] = {
        {"jvm", SQL_INTEGER, false}, {"type", SQL_TEXT, false},    {"name", SQL_TEXT, false},
        {"value", SQL_TEXT, false},  {"fullName", SQL_TEXT, true},
    };
    begin_table(table, columns, JFR_COUNT_OF(columns));
    for (uint32_t at = 0; dataset && at < types->setting_values.count; at++) {
        const setting_key *key = (const void *)jfr_interner_key(&types->setting_keys, at).data;
        add_value(table, sql_integer((int64_t)jfr_dataset_process_of(dataset, key->stream)));
        add_text(table, types->list.items[key->type].simple_name);
        add_value(table, sql_text(jfr_interner_key(&types->texts, key->name)));
        add_value(table,
                  sql_text(jfr_interner_key(&types->texts, types->setting_values.items[at].value)));
        add_text(table, types->list.items[key->type].name);
    }
}

static const char *label_of(const jfr_annotation *label)
{
    return label ? jfr_annotation_value(label, "value") : NULL;
}

void make_event_types_table(value_table *table, const event_types *types)
{
    static const sql_column columns[] = {
        {"name", SQL_TEXT, false},          {"fullName", SQL_TEXT, false},
        {"label", SQL_TEXT, false},         {"count", SQL_INTEGER, false},
        {"enabled", SQL_BOOLEAN, false},    {"firstTime_ns", SQL_INTEGER, true},
        {"lastTime_ns", SQL_INTEGER, true},
    };
    begin_table(table, columns, JFR_COUNT_OF(columns));
    JFR_VEC_FOR_EACH (each, &types->list) {
        if (!each->type)
            continue;
        bool is_enabled = each->count > 0 || each->is_set_on;
        add_text(table, each->simple_name);
        add_text(table, each->name);
        add_text(table, label_of(jfr_type_find_annotation(each->type, "jdk.jfr.Label")));
        add_value(table, sql_integer((int64_t)each->count));
        add_value(table, is_enabled || each->is_set_off ? sql_integer(is_enabled) : (sql_value){0});
        add_number(table, each->first_ns);
        add_number(table, each->last_ns);
    }
}

static void add_column_row(value_table *table, const char *full_name, const sql_column *column,
                           const jfr_field *field)
{
    add_text(table, simple_name_of(full_name));
    add_text(table, column->name);
    add_text(table, sql_type_name(column->type));
    add_value(table, sql_integer(column->is_hidden));
    add_text(table, field ? label_of(jfr_field_find_annotation(field, "jdk.jfr.Label")) : NULL);
    add_text(table, full_name);
}

void make_columns_table(value_table *table, const event_types *types)
{
    static const sql_column columns[] = {
        {"tableName", SQL_TEXT, false},   {"name", SQL_TEXT, false},  {"type", SQL_TEXT, false},
        {"isHidden", SQL_BOOLEAN, false}, {"label", SQL_TEXT, false}, {"fullName", SQL_TEXT, true},
    };
    begin_table(table, columns, JFR_COUNT_OF(columns));
    JFR_VEC_FOR_EACH (type, &types->list) {
        event_columns all = {0};
        if (type->type)
            event_columns_make(&all, type->type, false, NULL);
        JFR_VEC_FOR_EACH (each, &all.list)
            add_column_row(table, type->name, &each->about, each->field);
        table->failed |= all.failed;
        event_columns_free(&all);
    }
}

void columns_table_add(value_table *table, const char *name, const sql_table *described)
{
    for (size_t at = 0; at < described->column_count; at++)
        add_column_row(table, name, &described->columns[at], NULL);
}

void value_table_free(value_table *table)
{
    jfr_vec_free(&table->values);
    jfr_arena_free(&table->texts);
}

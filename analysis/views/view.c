#include "analysis/views/view.h"

#include "analysis/sql/event_columns.h"
#include "analysis/table/values.h"

extern const sql_file view_clauses[];

const char EVENT_VIEW_WORDS[] = "SELECT *, topMethod, endTime_ns, \"method.descriptor\" FROM ";

/* Takes a line off the front of the text, if it begins so, and gives the rest of it. */
static jfr_string take_line(const char **text, const char *start)
{
    if (strncmp(*text, start, strlen(start)) != 0)
        return (jfr_string){0};
    jfr_string rest = {*text + strlen(start), strcspn(*text + strlen(start), "\n")};
    *text = rest.data + rest.size + (rest.data[rest.size] == '\n');
    return rest;
}

view view_of_file(const sql_file *file)
{
    const char *text = file->text;
    view made = {.name = file->name, .title = take_line(&text, "-- ")};
    made.group = take_line(&text, "-- group: ");
    made.is_form = jfr_string_is(take_line(&text, "-- layout: "), "form");
    jfr_string with = take_line(&text, "-- with: ");
    made.needs = take_line(&text, "-- needs: ");
    for (const sql_file *clause = view_clauses; clause->name; clause++) {
        if (jfr_string_is(with, clause->name))
            jfr_buffer_put_text(&made.sql, clause->text);
    }
    jfr_buffer_put_text(&made.sql, text);
    return made;
}

static void put_escaped(jfr_buffer *sql, const char *name)
{
    for (; *name; name++)
        jfr_buffer_put(sql, *name == '"' ? "\"\"" : name, *name == '"' ? 2 : 1);
}

static void put_name(jfr_buffer *sql, const char *name)
{
    jfr_buffer_put_u8(sql, '"');
    put_escaped(sql, name);
    jfr_buffer_put_u8(sql, '"');
}

static const char *label_or(const jfr_annotation *label, const char *name)
{
    const char *text = label ? jfr_annotation_value(label, "value") : NULL;
    return text ? text : name;
}

static void put_field_column(jfr_buffer *sql, const table_column *column, const char *name,
                             const jfr_type *type)
{
    field_path path = column_find(column, type);
    /* The ids of threads, and the like, are for joins. */
    if (path.count == 0 || column->form == FORM_TOP_LINE ||
        (path.count > 1 && jfr_field_is_constant(path.steps[0])))
        return;
    const jfr_field *field = path.steps[path.count - 1];
    jfr_buffer_put_text(sql, ",\n       ");
    put_name(sql, column->form == FORM_TOP_FRAME ? "topMethod" : name);
    if (strcmp(column->path, "method") == 0 && role_of(held_type(field)) == ROLE_METHOD &&
        jfr_type_find_field(held_type(field), "descriptor"))
        jfr_buffer_put_text(sql, " || coalesce(format_parameters(\"method.descriptor\"), '')");
    jfr_buffer_put_text(sql, " AS \"");
    for (size_t at = 0; at < path.count; at++) {
        jfr_buffer_put_text(sql, at ? " : " : "");
        put_escaped(sql, label_or(jfr_field_find_annotation(path.steps[at], "jdk.jfr.Label"),
                                  jfr_field_name(path.steps[at])));
    }
    jfr_meaning meaning = jfr_field_meaning(field);
    jfr_buffer_put_text(sql, meaning == JFR_MEANING_TIMESTAMP ? "_utc"
                             : meaning == JFR_MEANING_ADDRESS ? "_address"
                                                              : column->unit);
    jfr_buffer_put_u8(sql, '"');
}

view view_of_event_type(const event_type *type)
{
    const jfr_annotation *label = jfr_type_find_annotation(type->type, "jdk.jfr.Label");
    view made = {.name = type->name, .title = jfr_string_of(label_or(label, type->name))};
    column_set columns = {0};
    columns_add_defaults(&columns, type->type, false);
    event_columns named = {0}; /* It begins with the same columns, under their names in SQL. */
    event_columns_make(&named, type->type, false, NULL);
    made.sql.failed = columns.failed || named.failed;
    jfr_buffer_put_text(&made.sql, "SELECT jvm");
    for (size_t at = 0; !made.sql.failed && at < JFR_MIN(columns.list.count, named.list.count);
         at++)
        put_field_column(&made.sql, &columns.list.items[at], named.list.items[at].about.name,
                         type->type);
    jfr_buffer_put_text(&made.sql, "\nFROM ");
    put_name(&made.sql, type->name);
    if (find_name(&named.names, "endTime_ns") != JFR_ABSENT)
        jfr_buffer_put_text(&made.sql, "\nORDER BY jvm, endTime_ns");
    jfr_buffer_put_u8(&made.sql, '\n');
    columns_free(&columns);
    event_columns_free(&named);
    return made;
}

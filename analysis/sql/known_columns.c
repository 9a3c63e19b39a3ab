#include "analysis/sql/known_columns.h"

#include "analysis/sql/sql.h"

extern const sql_file known_column_lists[];

static jfr_string next_word(const char **at)
{
    jfr_string word = {*at + strspn(*at, " "), 0};
    word.size = strcspn(word.data, " \n");
    *at = word.data + word.size;
    return word;
}

static const char *next_line(const char *at)
{
    at = strchrnul(at, '\n');
    return at + (*at != '\0');
}

bool add_known_types(event_types *types)
{
    for (const char *at = known_column_lists->text; *at; at = next_line(at)) {
        if (*at != '#' && *at != '\n' && event_types_add(types, next_word(&at)) == JFR_ABSENT)
            return false;
    }
    return true;
}

typedef struct {
    event_table *table;
    const query_words *query;
    bool is_undeclared; /* So SELECT * has only these columns to show. */
    jfr_buffer name;
    bool failed;
} column_adder;

static void add_if_named(column_adder *adder, const char *prefix, jfr_string column, bool is_hidden)
{
    adder->name.size = 0;
    jfr_buffer_put_text(&adder->name, prefix);
    jfr_buffer_put_string(&adder->name, column);
    const char *name = jfr_buffer_text(&adder->name);
    is_hidden |= !adder->is_undeclared;
    if (query_has(adder->query, name, "") || (adder->query->takes_all && !is_hidden))
        adder->failed |= !event_table_add_missing(adder->table, name, is_hidden);
}

/* A constant's own fields are not listed, so any path that begins with a column is taken. */
static void add_words(column_adder *adder, const char *at, bool is_hidden)
{
    for (jfr_string column; (column = next_word(&at)).size > 0;) {
        add_if_named(adder, "", column, is_hidden || jfr_string_is(column, "stackTrace"));
        if (adder->table->is_sums)
            add_if_named(adder, "sum_", column, true);
        JFR_VEC_FOR_EACH (path, &adder->query->paths.keys) {
            if (path->size > column.size && path->data[column.size] == '.' &&
                memcmp(path->data, column.data, column.size) == 0)
                add_if_named(adder, "", *path, true);
        }
    }
}

static void add_line(column_adder *adder, const char *columns)
{
    add_words(adder, adder->table->is_sums ? "count startTime" : "startTime", false);
    add_words(adder, columns, false);
    if (memmem(columns, strcspn(columns, "\n"), " stackTrace", strlen(" stackTrace"))) {
        add_words(adder, "topFrame topLine", false);
        add_words(adder, "topMethod stackId", true);
    }
    add_words(adder, "file", false);
    add_words(adder, "startTime_ns endTime endTime_ns", true);
}

/* By the simple name, since another producer's type may stand in for the JDK's. */
static const char *find_line(const char *at, const char *simple_name)
{
    for (size_t size = strlen(simple_name); (at = strstr(at, simple_name)); at += size) {
        if (at > known_column_lists->text && at[-1] == '.' && (at[size] == ' ' || at[size] == '\n'))
            return at + size;
    }
    return NULL;
}

bool add_known_columns(event_table *table, const event_type *type, const query_set *queries)
{
    column_adder adder = {.table = table, .is_undeclared = !type->type};
    for (const char *line = known_column_lists->text;
         *type->simple_name && (line = find_line(line, type->simple_name));) {
        JFR_VEC_FOR_EACH (query, &queries->list) {
            adder.query = query;
            if (query_names_table(query, type->name, table->is_sums))
                add_line(&adder, line);
        }
    }
    /* A table must have a column. */
    adder.failed |= adder.name.failed || !event_table_add_missing(table, "jvm", true);
    jfr_buffer_free(&adder.name);
    return !adder.failed;
}

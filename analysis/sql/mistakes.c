#include "analysis/sql/mistakes.h"

#include "base/nearest.h"

#include <errno.h>
#include <strings.h>

enum {
    MAX_QUOTED_BYTES = 40
};

jfr_status refuse_writing(jfr_error *err)
{
    return jfr_fail(
        err, JFR_INVALID,
        "a query can only read: it must be a SELECT, and cannot open files or load code");
}

static void suggest_tables(const sql_engine *engine, const char *word, jfr_buffer *message)
{
    nearest_words nearest = {.word = simple_name_of(word)};
    for (size_t at = 0; at < FIXED_TABLE_COUNT; at++)
        nearest_words_consider(&nearest, engine->fixed[at].name);
    JFR_VEC_FOR_EACH (each, &engine->events.types.list)
        nearest_words_consider(&nearest, each->simple_name);
    if (!put_did_you_mean(message, &nearest))
        jfr_buffer_put_text(message, "; without a query, the tables are listed");
}

/* The columns of every table that the queries name. */
static void gather_columns(const sql_engine *engine, jfr_interner *names)
{
    for (const fixed_table *each = engine->fixed; each < engine->fixed + FIXED_TABLE_COUNT;
         each++) {
        for (size_t at = 0;
             query_has(&engine->queries.all, each->name, "") && at < each->table->column_count;
             at++)
            jfr_intern(names, each->table->columns[at].name, strlen(each->table->columns[at].name));
    }
    JFR_VEC_FOR_EACH (table, &engine->events.tables) {
        const event_type *type = &engine->events.types.list.items[(*table)->type];
        event_columns all = {0};
        if (type->type)
            event_columns_make(&all, type->type, (*table)->is_sums, NULL);
        JFR_VEC_FOR_EACH (each, &all.list)
            jfr_intern(names, each->about.name, strlen(each->about.name));
        event_columns_free(&all);
    }
}

static void suggest_columns(const sql_engine *engine, const char *word, jfr_buffer *message)
{
    jfr_interner names = {0};
    gather_columns(engine, &names);
    nearest_words nearest = {.word = simple_name_of(word)};
    JFR_VEC_FOR_EACH (each, &names.keys)
        nearest_words_consider(&nearest, each->data);
    if (nearest.count > 0 && strcasecmp(nearest.best[0], nearest.word) == 0) {
        jfr_buffer_put_text(message, "; another table of the query has it, and a path goes in "
                                     "double quotes, as in \"eventThread.osName\"");
    } else if (!put_did_you_mean(message, &nearest)) {
        JFR_VEC_FOR_EACH (each, &names.keys)
            jfr_buffer_printf(message, "%s%s",
                              each == names.keys.items
                                  ? "; text goes in single quotes, and the columns are "
                                  : ", ",
                              each->data);
    }
    jfr_interner_free(&names);
}

static void suggest_functions(const sql_engine *engine, const char *word, jfr_buffer *message)
{
    jfr_interner names = {0};
    nearest_words nearest = {.word = word};
    sqlite3_stmt *list = NULL;
    sqlite3_prepare_v2(engine->db, "PRAGMA function_list", -1, &list, NULL);
    while (list && sqlite3_step(list) == SQLITE_ROW) {
        const unsigned char *name = sqlite3_column_text(list, 0);
        if (name)
            jfr_intern(&names, name, strlen((const char *)name));
    }
    sqlite3_finalize(list);
    JFR_VEC_FOR_EACH (each, &names.keys)
        nearest_words_consider(&nearest, each->data);
    put_did_you_mean(message, &nearest);
    jfr_interner_free(&names);
}

static void put_explanation(const sql_engine *engine, const char *text, jfr_buffer *message)
{
    static const struct {
        const char *start;
        void (*suggest)(const sql_engine *engine, const char *word, jfr_buffer *message);
    } unknown[] = {
        {"no such table: ", suggest_tables},
        {"no such column: ", suggest_columns},
        {"no such function: ", suggest_functions},
    };
    int offset = sqlite3_error_offset(engine->db);
    jfr_buffer said = {0};
    jfr_buffer_put_text(&said, sqlite3_errmsg(engine->db));
    jfr_buffer_put_text(message, jfr_buffer_text(&said));
    for (size_t at = 0; at < JFR_COUNT_OF(unknown); at++) {
        if (jfr_string_starts_with(jfr_buffer_string(&said), unknown[at].start))
            unknown[at].suggest(engine, jfr_buffer_text(&said) + strlen(unknown[at].start),
                                message);
    }
    if (message->size == said.size && text && offset >= 0 && (size_t)offset < strlen(text)) {
        jfr_string rest = {text + offset, strcspn(text + offset, "\n")};
        jfr_buffer_printf(message, ", at: %.*s",
                          JFR_STRING_ARGS(jfr_string_cut(rest, MAX_QUOTED_BYTES)));
    }
    jfr_buffer_free(&said);
}

jfr_status explain_failure(const sql_engine *engine, const char *text, jfr_error *err)
{
    int code = sqlite3_errcode(engine->db);
    const char *said = sqlite3_errmsg(engine->db);
    /* SQLite has one code for its own limit and for the system's, but only malloc() sets errno. */
    if (code == SQLITE_NOMEM && errno == ENOMEM)
        return jfr_fail_nomem(err);
    if (code == SQLITE_AUTH || code == SQLITE_READONLY || strstr(said, "not authorized") ||
        strstr(said, "may not be modified"))
        return refuse_writing(err);
    if (code == SQLITE_IOERR || code == SQLITE_FULL || code == SQLITE_CANTOPEN)
        return jfr_fail(err, JFR_IO, "the query cannot go on in a temporary file in $TMPDIR: %s",
                        said);
    jfr_buffer message = {0};
    jfr_status status = JFR_INVALID;
    if (code == SQLITE_NOMEM || code == SQLITE_TOOBIG) {
        jfr_put_size(&message, (double)engine->events.memory_bytes);
        fail_and_advise(&engine->listener, "sql-memory", err,
                        "the query needs more than its %s of memory", jfr_buffer_text(&message));
        status = JFR_LIMIT;
    } else {
        put_explanation(engine, text, &message);
        jfr_error_set(err, status, "%s", jfr_buffer_text(&message));
    }
    if (err)
        err->status = status;
    jfr_buffer_free(&message);
    return status;
}

static bool has_setting(const jfr_type *type, const char *name)
{
    for (size_t at = 0; at < jfr_type_setting_count(type); at++) {
        if (strcmp(jfr_field_name(jfr_type_setting(type, at)), name) == 0)
            return true;
    }
    return false;
}

static bool has_threshold(const jfr_type *type)
{
    return has_setting(type, "threshold") && jfr_type_find_field(type, "duration");
}

void put_why_no_events(jfr_buffer *out, const sql_engine *engine, const event_type *type)
{
    const char *name = type->name;
    jfr_buffer_printf(out, "no %s events", name);
    if (!type->type)
        jfr_buffer_put_text(out, engine->jvms.table.row_count
                                     ? ": this JVM or profiler has no such type"
                                     : ": text and pages hold only samples");
    else if (!type->is_set_on)
        jfr_buffer_printf(out, "%s; record with %s#enabled=true",
                          type->is_set_off ? ": they were turned off" : "", name);
    else if (has_threshold(type->type))
        jfr_buffer_printf(out,
                          ": they were turned on, so none happened, or none lasted long enough; "
                          "%s#threshold=0ms records them all",
                          name);
    else
        jfr_buffer_put_text(out, ": they were turned on, so none happened");
    if (type->type && engine->has_range)
        jfr_buffer_put_text(out, " (only the selected time was read)");
}

static void note_missing_columns(const event_table *table, const event_type *type,
                                 const jfr_listener *listener)
{
    JFR_VEC_FOR_EACH (each, &table->columns) {
        if (each->type == SQL_NULL)
            diagnose_note(listener, "missing-column",
                          "%s has no %s in these recordings, so it is NULL", type->name,
                          each->name);
    }
}

void note_missing_data(const sql_engine *engine, const jfr_listener *listener)
{
    const event_types *types = &engine->events.types;
    JFR_VEC_FOR_EACH (table, &engine->events.tables) {
        const event_type *type = &types->list.items[(*table)->type];
        const event_type *namesake = event_types_find(types, type->simple_name);
        bool is_read = namesake == type || query_has(&engine->queries.all, type->name,
                                                     (*table)->is_sums ? SUMS_SUFFIX : "");
        if (!is_read && type->count > 0) {
            diagnose_note(
                listener, "same-name",
                "%s is %s here; the events of \"%s\" are under that name, in double quotes",
                type->simple_name, namesake->name, type->name);
        } else if (is_read && type->count > 0) {
            note_missing_columns(*table, type, listener);
        } else if (is_read) {
            jfr_buffer why = {0};
            put_why_no_events(&why, engine, type);
            diagnose_note(listener, "no-events", "%s", jfr_buffer_text(&why));
            jfr_buffer_free(&why);
        }
    }
}

#include "analysis/sql/engine.h"

#include "analysis/sql/functions.h"
#include "analysis/sql/mistakes.h"

#include <strings.h>

#define DEFAULT_MEMORY_BYTES ((size_t)1 << 30)

enum {
    LEAST_SQLITE_BYTES = 8 << 20,
    MAX_CACHE_BYTES = 32 << 20,
};

void sql_promise_one_engine(void)
{
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
}

jfr_status sql_engine_new(sql_engine **out, const sql_options *options, jfr_error *err)
{
    sql_engine *engine = *out = calloc(1, sizeof *engine);
    if (!engine)
        return jfr_fail_nomem(err);
    engine->events.queries = &engine->queries;
    engine->events.stacks = &engine->stacks;
    engine->events.memory_bytes =
        options && options->memory_bytes ? options->memory_bytes : DEFAULT_MEMORY_BYTES;
    engine->events.keeps_configuration = options && options->keeps_configuration;
    engine->has_only_stored_samples = options && options->has_only_stored_samples;
    const fixed_table fixed[FIXED_TABLE_COUNT] = {
        {"samples", &engine->samples.table},
        {"frames", &engine->stacks.frames},
        {"jvms", &engine->jvms.table},
        {"settings", &engine->settings.table},
        {"event_types", &engine->event_types.table},
        {"columns", &engine->columns.table},
    };
    memcpy(engine->fixed, fixed, sizeof fixed);
    return JFR_OK;
}

void sql_engine_free(sql_engine *engine)
{
    if (!engine)
        return;
    for (sqlite3_stmt *open; engine->db && (open = sqlite3_next_stmt(engine->db, NULL));)
        sqlite3_finalize(open);
    sqlite3_close(engine->db);
    event_store_free(&engine->events);
    stack_store_free(&engine->stacks);
    query_set_free(&engine->queries);
    value_table_free(&engine->jvms);
    value_table_free(&engine->settings);
    value_table_free(&engine->event_types);
    value_table_free(&engine->columns);
    free(engine);
}

jfr_status sql_declare(sql_engine *engine, const char *text, jfr_error *err)
{
    return query_set_add(&engine->queries, text) ? JFR_OK : jfr_fail_nomem(err);
}

bool sql_wants_samples(const sql_engine *engine, collect_options *collect)
{
    JFR_VEC_FOR_EACH (query, &engine->queries.list) {
        if (!query_has(query, "samples", ""))
            continue;
        collect->key_fields |= samples_key_fields(query);
        if (collect->bucket_ns == 0 && query_has(query, "time_ns", ""))
            collect->bucket_ns = NS_PER_SECOND;
    }
    return !engine->has_only_stored_samples && query_has(&engine->queries.all, "samples", "");
}

jfr_visitor sql_visitor(sql_engine *engine, const jfr_dataset *dataset)
{
    engine->listener = dataset->listener;
    engine->has_range = dataset_has_range(dataset);
    return event_store_visitor(&engine->events, dataset);
}

jfr_status sql_finish(sql_engine *engine, jfr_error *err)
{
    event_store_end_scan(&engine->events);
    make_jvms_table(&engine->jvms, engine->events.dataset);
    make_settings_table(&engine->settings, &engine->events.types, engine->events.dataset);
    engine->events.dataset = NULL;
    return engine->jvms.failed || engine->settings.failed ? jfr_fail_nomem(err) : JFR_OK;
}

void sql_set_samples(sql_engine *engine, const profile *model)
{
    engine->stacks.of_samples = model;
    engine->stacks.copied_id = 0;
}

/* A query may read and compute, and nothing else. */
static int authorize(void *context, int action, const char *table, const char *name,
                     const char *database, const char *view)
{
    (void)context, (void)database, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return strcasecmp(name, "load_extension") == 0 || strcasecmp(name, "fts3_tokenizer") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    case SQLITE_PRAGMA:
        return strcmp(table, "function_list") == 0 ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE: /* SQLite asks this when it meets a virtual table, and writes nothing. */
        return strcmp(table, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

/* Sorts and temporary tables that outgrow the cache go on in a file. */
static int configure(sqlite3 *db, size_t memory_bytes)
{
    size_t limit = JFR_MAX(memory_bytes, LEAST_SQLITE_BYTES);
    sqlite3_hard_heap_limit64((sqlite3_int64)JFR_MIN(limit, INT64_MAX));
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    /* Otherwise a mistyped name in double quotes is a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    char pragmas[64];
    sqlite3_snprintf(sizeof pragmas, pragmas, "PRAGMA temp_store=FILE; PRAGMA cache_size=-%d",
                     (int)(JFR_MIN(limit / 16, MAX_CACHE_BYTES) >> 10));
    return sqlite3_exec(db, pragmas, NULL, NULL, NULL);
}

static bool make_fixed_tables(sql_engine *engine)
{
    const event_types none = {0}, *types = &engine->events.types;
    const query_words *words = &engine->queries.all;
    samples_table_init(&engine->samples, &engine->stacks);
    if (!stack_store_make_frames(&engine->stacks, query_has(words, "frames", "")))
        return false;
    make_event_types_table(&engine->event_types,
                           query_has(words, "event_types", "") ? types : &none);
    make_columns_table(&engine->columns, query_has(words, "columns", "") ? types : &none);
    for (const fixed_table *each = engine->fixed; each < engine->fixed + FIXED_TABLE_COUNT;
         each++) {
        columns_table_add(&engine->columns, each->name, each->table);
        /* One that no declared text names would be silently empty. */
        if (query_has(words, each->name, "") &&
            sql_add_table(engine->db, each->name, each->table) != SQLITE_OK)
            return false;
    }
    return !engine->event_types.failed && !engine->columns.failed;
}

static jfr_status open_database(sql_engine *engine, jfr_error *err)
{
    if (engine->db)
        return JFR_OK;
    if (!engine->jvms.table.columns) {
        /* There was no scan, or one that failed, and its events would pass for all. */
        if (engine->events.used_bytes > 0 || engine->events.is_over_limit)
            return jfr_fail(err, JFR_LIMIT, "the query's events could not all be read");
        engine->events.dataset = NULL;
        JFR_TRY(sql_finish(engine, err));
    }
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &engine->db, flags, NULL) != SQLITE_OK ||
        configure(engine->db, engine->events.memory_bytes) != SQLITE_OK ||
        sql_add_text_functions(engine->db) != SQLITE_OK ||
        sql_add_aggregates(engine->db) != SQLITE_OK ||
        sql_add_stack_functions(engine->db, &engine->stacks) != SQLITE_OK)
        return jfr_fail_nomem(err);
    JFR_TRY(event_store_publish(&engine->events, engine->db, err));
    sqlite3_set_authorizer(engine->db, authorize, NULL);
    return make_fixed_tables(engine) ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status sql_define(sql_engine *engine, const char *script, jfr_error *err)
{
    JFR_TRY(open_database(engine, err));
    sqlite3_set_authorizer(engine->db, NULL, NULL);
    jfr_status status = sqlite3_exec(engine->db, script, NULL, NULL, NULL) == SQLITE_OK
                            ? JFR_OK
                            : explain_failure(engine, NULL, err);
    sqlite3_set_authorizer(engine->db, authorize, NULL);
    return status;
}

static jfr_status check_statement(sql_engine *engine, sqlite3_stmt *statement, const char *rest,
                                  jfr_error *err)
{
    if (!statement)
        return jfr_fail(err, JFR_INVALID, "the query is empty");
    if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0)
        return refuse_writing(err);
    sqlite3_stmt *next = NULL;
    int result = sqlite3_prepare_v2(engine->db, rest, -1, &next, NULL);
    if (result == SQLITE_NOMEM)
        return explain_failure(engine, NULL, err);
    bool has_more = result != SQLITE_OK || next;
    sqlite3_finalize(next);
    return has_more ? jfr_fail(err, JFR_INVALID,
                               "give one query at a time; WITH names the results of others")
                    : JFR_OK;
}

jfr_status sql_prepare(sql_engine *engine, const char *text, sqlite3_stmt **out, jfr_error *err)
{
    *out = NULL;
    JFR_TRY(open_database(engine, err));
    const char *rest;
    if (sqlite3_prepare_v2(engine->db, text, -1, out, &rest) != SQLITE_OK)
        return explain_failure(engine, text, err);
    jfr_status status = check_statement(engine, *out, rest, err);
    if (status != JFR_OK) {
        sqlite3_finalize(*out);
        *out = NULL;
    }
    return status;
}

jfr_status sql_step(sql_engine *engine, sqlite3_stmt *statement, jfr_error *err)
{
    int result = sqlite3_step(statement);
    return result == SQLITE_ROW    ? JFR_OK
           : result == SQLITE_DONE ? JFR_END
                                   : explain_failure(engine, NULL, err);
}

sql_type_state sql_type_state_of(const sql_engine *engine, const char *name)
{
    const event_type *type = event_types_find(&engine->events.types, name);
    if (!type)
        return (sql_type_state){0};
    bool is_enabled = type->count > 0 || type->is_set_on;
    return (sql_type_state){type->type != NULL, is_enabled, !is_enabled && type->is_set_off,
                            type->count};
}

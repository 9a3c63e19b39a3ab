/* SQL over recordings, run by SQLite. docs/querying.md lists the tables and functions.
 *
 * Declare every query of a run, scan with the engine's visitor among any others, finish, and then
 * run the queries. Only the event types and columns that the declared texts name are decoded. Use
 * an engine from one thread at a time. */
#ifndef JFRKIT_ANALYSIS_SQL_SQL_H
#define JFRKIT_ANALYSIS_SQL_SQL_H

#include "profile/collect/collect.h"

#include <sqlite3.h>

typedef struct sql_engine sql_engine;

/* Zero means default. */
typedef struct {
    size_t memory_bytes; /* For the decoded events, and as much again for SQLite. */
    /* Events that state a configuration once in a chunk, such as flags, ignore the time range. */
    bool keeps_configuration;
    /* `samples` is not collected from recordings, and has only those of collapsed text and pages.
     */
    bool has_only_stored_samples;
} sql_options;

/* A file that jfrkit_embed_sql() in cmake/Layers.cmake compiled in. A list ends with {0}. */
typedef struct {
    const char *name; /* Without folder and ".sql". */
    const char *text;
} sql_file;

/* options may be NULL. */
jfr_status sql_engine_new(sql_engine **out, const sql_options *options, jfr_error *err);
void sql_engine_free(sql_engine *engine);

/* For a program in which no two threads will use SQLite at once: spares it a lock for each
 * allocation. Call it before the first engine is made. */
void sql_promise_one_engine(void);

/* Before the scan. It only reads the text's words, so it does not find mistakes. */
jfr_status sql_declare(sql_engine *engine, const char *text, jfr_error *err);

/* Whether a declared text names `samples`. If so, adds the key fields that the texts need. */
bool sql_wants_samples(const sql_engine *engine, collect_options *collect);

/* For one scan of this dataset. The scan fails with JFR_LIMIT if the events outgrow the memory. */
jfr_visitor sql_visitor(sql_engine *engine, const jfr_dataset *dataset);

/* After the scan, while its dataset is still open. Not needed if there was no scan. */
jfr_status sql_finish(sql_engine *engine, jfr_error *err);

/* Fills `samples`, before the first query. The model is borrowed and must no longer change. */
void sql_set_samples(sql_engine *engine, const profile *model);

/* Runs our own CREATE TEMP VIEW and CREATE TEMP TABLE statements, which were declared too. */
jfr_status sql_define(sql_engine *engine, const char *script, jfr_error *err);

/* One SELECT. The caller binds and reads it with SQLite's functions, and finalizes it. JFR_INVALID
 * says what is wrong with the text. A type or column in known_columns.txt is never missing: it has
 * no rows, or is NULL. */
jfr_status sql_prepare(sql_engine *engine, const char *text, sqlite3_stmt **out, jfr_error *err);

/* JFR_OK for a row, and JFR_END after the last. */
jfr_status sql_step(sql_engine *engine, sqlite3_stmt *statement, jfr_error *err);

typedef struct {
    bool is_declared; /* In the metadata of some chunk. */
    bool is_enabled;  /* It has events, or some chunk's settings turn it on. */
    bool is_disabled; /* It is not enabled, and some chunk's settings say so. */
    uint64_t count;   /* In the time range. Known only if a declared text names its table. */
} sql_type_state;

/* After the scan, by a simple or full name. */
sql_type_state sql_type_state_of(const sql_engine *engine, const char *type);

#endif

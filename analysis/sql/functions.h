/* The functions that queries have beside SQLite's own. Those on stacks are in stacks.c. */
#ifndef JFRKIT_ANALYSIS_SQL_FUNCTIONS_H
#define JFRKIT_ANALYSIS_SQL_FUNCTIONS_H

#include <sqlite3.h>
#include <stddef.h>

enum {
    SQL_PURE_FUNCTION = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS
};

typedef struct {
    const char *name;
    int argument_count;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
} sql_function;

/* Each gives SQLite's result code. */
int sql_add_function_list(sqlite3 *db, const sql_function *functions, size_t count, void *data);
int sql_add_text_functions(sqlite3 *db);
int sql_add_aggregates(sqlite3 *db);

#endif

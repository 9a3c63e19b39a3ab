/* Lets SQLite read rows that are held elsewhere. */
#ifndef JFRKIT_ANALYSIS_SQL_VIRTUAL_TABLE_H
#define JFRKIT_ANALYSIS_SQL_VIRTUAL_TABLE_H

#include "base/quantities.h"
#include "base/vec.h"

#include <sqlite3.h>

typedef enum {
    SQL_NULL,
    SQL_INTEGER,
    SQL_REAL,
    SQL_TEXT,
    /* These are only types of columns. */
    SQL_BOOLEAN, /* Its integers are 0 and 1. */
    SQL_JSON,    /* Its texts are JSON. */
    SQL_MIXED,   /* The recordings disagree. */
} sql_type;

/* Zeroed, it is NULL. */
typedef struct {
    sql_type type;
    union {
        int64_t integer;
        double real;
        jfr_string text;
    };
} sql_value;

static inline sql_value sql_integer(int64_t number)
{
    return (sql_value){SQL_INTEGER, .integer = number};
}

static inline sql_value sql_text(jfr_string text)
{
    return (sql_value){text.data ? SQL_TEXT : SQL_NULL, .text = text};
}

/* As `jfrkit table` writes it. The text lies in scratch, which must be empty. */
sql_value sql_time(jfr_buffer *scratch, calendar *utc, wide_int time_ns);

/* Text that lies in scratch is copied, and any other must outlive the statement. */
void sql_set_result(sqlite3_context *context, sql_value value, const jfr_buffer *scratch);

typedef struct {
    const char *name;
    sql_type type;
    bool is_hidden; /* SELECT * leaves it out. */
} sql_column;

/* As it is declared, and as sqlite3_column_decltype() gives it. */
const char *sql_type_name(sql_type type);

/* The first member of each kind of table. */
typedef struct sql_table {
    const sql_column *columns;
    size_t column_count, row_count;
    /* scratch is empty, and may hold the value's text. */
    sql_value (*value)(struct sql_table *table, size_t row, size_t column, jfr_buffer *scratch);
    /* Optional: the rows that have this integer in the first column, which are neighbours. */
    void (*find_rows)(struct sql_table *table, int64_t key, size_t *first, size_t *end);
} sql_table;

/* For a table in parts, where part n has the rows from starts[n] up to starts[n + 1]: the part that
 * has this row. It tries `guess` first. */
static inline size_t find_range(const size_t *starts, size_t count, size_t guess, size_t row)
{
    if (JFR_LIKELY(row >= starts[guess] && row < starts[guess + 1]))
        return guess;
    size_t low = 0, high = count - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(starts[middle] <= row ? &low : &high) = middle;
    }
    return low;
}

/* The table is borrowed until the database is closed. Gives SQLite's result code. */
int sql_add_table(sqlite3 *db, const char *name, sql_table *table);

#endif

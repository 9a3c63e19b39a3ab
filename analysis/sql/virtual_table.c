/* SQLite makes no automatic index on a virtual table, so a join would scan the inner table once for
 * each outer row. Here a table that is searched again and again in one way gets an index for that:
 * its rows, sorted by a hash of the columns that must be equal and then by the one that has bounds.
 * An index may give too many rows, as SQLite checks every constraint again. */
#include "analysis/sql/virtual_table.h"

#include "base/hash.h"

#include <math.h>
#include <strings.h>

enum {
    MAX_EQUAL_COLUMNS = 6,
    SCANS_BEFORE_INDEXING = 2,
    NO_COLUMN = -1,
};

typedef struct {
    int equal[MAX_EQUAL_COLUMNS];
    int equal_count;
    int bounded;
    int has_lower, has_upper;
} search_plan;

typedef struct {
    uint64_t hash;
    double key;
    size_t row;
} index_entry;

typedef struct {
    search_plan plan;
    unsigned scan_count;
    index_entry *entries; /* SQLite's memory, so that its limit counts them. */
    size_t entry_count;
} row_index;

typedef struct {
    sqlite3_vtab base;
    sql_table *table;
    JFR_VEC(row_index) indexes; /* One for each plan, built or not. */
    uint64_t seed;
    jfr_buffer scratch;
} connection;

typedef struct {
    sqlite3_vtab_cursor base;
    const index_entry *entries; /* NULL: positions are rows. */
    size_t position, end;
} cursor;

sql_value sql_time(jfr_buffer *scratch, calendar *utc, wide_int time_ns)
{
    put_iso_time(scratch, utc, time_ns);
    return sql_text(jfr_buffer_string(scratch));
}

void sql_set_result(sqlite3_context *context, sql_value value, const jfr_buffer *scratch)
{
    if (scratch->failed)
        sqlite3_result_error_nomem(context);
    else if (value.type == SQL_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else if (value.type == SQL_REAL)
        sqlite3_result_double(context, value.real);
    else if (value.type == SQL_TEXT)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast. */
        sqlite3_result_text64(context, value.text.data, value.text.size,
                              scratch->size ? SQLITE_TRANSIENT : SQLITE_STATIC, SQLITE_UTF8);
}

const char *sql_type_name(sql_type type)
{
    static const char *const names[] = {
        [SQL_NULL] = "",     [SQL_INTEGER] = "INTEGER", [SQL_REAL] = "REAL",
        [SQL_TEXT] = "TEXT", [SQL_BOOLEAN] = "BOOLEAN", [SQL_JSON] = "JSON TEXT",
        [SQL_MIXED] = ""};
    return names[type];
}

static bool is_numeric(sql_type type)
{
    return type == SQL_INTEGER || type == SQL_REAL || type == SQL_BOOLEAN;
}

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count, (void)arguments, (void)message;
    sql_table *table = context;
    sqlite3_str *text = sqlite3_str_new(db);
    for (size_t at = 0; at < table->column_count; at++) {
        const sql_column *column = &table->columns[at];
        sqlite3_str_appendf(text, "%s\"%w\" %s%s", at ? "," : "CREATE TABLE x(", column->name,
                            sql_type_name(column->type), column->is_hidden ? " HIDDEN" : "");
    }
    sqlite3_str_appendall(text, ")");
    char *declaration = sqlite3_str_finish(text);
    int result = declaration ? sqlite3_declare_vtab(db, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    if (result != SQLITE_OK)
        return result;
    connection *self = calloc(1, sizeof *self);
    if (!self)
        return SQLITE_NOMEM;
    self->table = table;
    self->seed = jfr_hash_seed();
    *out = &self->base;
    return sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int disconnect_table(sqlite3_vtab *base)
{
    connection *self = (connection *)base;
    JFR_VEC_FOR_EACH (index, &self->indexes)
        sqlite3_free(index->entries);
    jfr_vec_free(&self->indexes);
    jfr_buffer_free(&self->scratch);
    free(self);
    return SQLITE_OK;
}

static bool is_lower_bound(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
}

static bool is_upper_bound(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
}

static bool is_searchable(const sql_table *table, sqlite3_index_info *info, int at)
{
    int column = info->aConstraint[at].iColumn;
    return info->aConstraint[at].usable && column >= 0 &&
           table->columns[column].type != SQL_MIXED &&
           strcasecmp(sqlite3_vtab_collation(info, at), "BINARY") == 0;
}

static bool is_constant(sqlite3_index_info *info, int at)
{
    sqlite3_value *value;
    return sqlite3_vtab_rhs_value(info, at, &value) == SQLITE_OK;
}

/* The constraints on one column that bound it best: from both sides, and by another table. */
static void choose_bounds(const sql_table *table, sqlite3_index_info *info, int *lower, int *upper)
{
    int best_score = 0;
    *lower = *upper = -1;
    for (int at = 0; at < info->nConstraint; at++) {
        int column = info->aConstraint[at].iColumn, found[2] = {-1, -1};
        if (!is_searchable(table, info, at) || !is_numeric(table->columns[column].type))
            continue;
        for (int other = at; other < info->nConstraint; other++) {
            int op = info->aConstraint[other].op;
            if (info->aConstraint[other].iColumn == column && is_searchable(table, info, other) &&
                (is_lower_bound(op) || is_upper_bound(op)) && !is_constant(info, other))
                found[is_upper_bound(op)] = other;
        }
        int score = (found[0] >= 0) + (found[1] >= 0);
        if (score > best_score) {
            best_score = score;
            *lower = found[0];
            *upper = found[1];
        }
    }
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    connection *self = (connection *)base;
    const sql_table *table = self->table;
    search_plan plan = {.bounded = NO_COLUMN};
    double all = (double)table->row_count + 1, rows = all;
    bool is_joined = false;
    int argument = 0, lower, upper;
    for (int at = 0; at < info->nConstraint && plan.equal_count < MAX_EQUAL_COLUMNS; at++) {
        if (info->aConstraint[at].op != SQLITE_INDEX_CONSTRAINT_EQ ||
            !is_searchable(table, info, at))
            continue;
        int column = plan.equal[plan.equal_count++] = info->aConstraint[at].iColumn;
        info->aConstraintUsage[at].argvIndex = ++argument;
        bool joins = !is_constant(info, at) || (table->find_rows && column == 0);
        is_joined |= joins;
        /* Most inputs are of one JVM. */
        rows = joins && strcmp(table->columns[column].name, "jvm") != 0 ? sqrt(rows) / 2 : rows / 2;
    }
    choose_bounds(table, info, &lower, &upper);
    for (int side = 0; side < 2; side++) {
        int at = side ? upper : lower;
        if (at < 0)
            continue;
        plan.bounded = info->aConstraint[at].iColumn;
        info->aConstraintUsage[at].argvIndex = ++argument;
        is_joined = true;
        rows /= 8;
    }
    plan.has_lower = lower >= 0;
    plan.has_upper = upper >= 0;
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->estimatedCost = is_joined ? rows + log2(all) : all;

    size_t number = 0;
    while (number < self->indexes.count &&
           memcmp(&self->indexes.items[number].plan, &plan, sizeof plan) != 0)
        number++;
    info->idxNum = (int)number;
    return number < self->indexes.count || jfr_vec_push(&self->indexes, (row_index){.plan = plan})
               ? SQLITE_OK
               : SQLITE_NOMEM;
}

static sql_value value_at(connection *self, size_t row, int column)
{
    self->scratch.size = 0;
    return self->table->value(self->table, row, (size_t)column, &self->scratch);
}

/* A column of numbers gives those that are too great for SQLite as text. */
static sql_value key_at(connection *self, size_t row, int column)
{
    sql_value value = value_at(self, row, column);
    return value.type == SQL_TEXT && is_numeric(self->table->columns[column].type)
               ? (sql_value){SQL_REAL, .real = strtod(jfr_buffer_text(&self->scratch), NULL)}
               : value;
}

static double number_of(sql_value value)
{
    return (value.type == SQL_REAL ? value.real : (double)value.integer) + 0.0; /* No -0.0. */
}

static uint64_t add_to_hash(uint64_t hash, sql_value value)
{
    if (value.type == SQL_TEXT)
        return jfr_hash_bytes(value.text.data, value.text.size, hash);
    double number = number_of(value);
    return jfr_hash_bytes(&number, sizeof number, hash);
}

static int compare_entries(const void *left, const void *right)
{
    const index_entry *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool build_index(connection *self, row_index *index)
{
    const search_plan *plan = &index->plan;
    index->entries = sqlite3_malloc64((self->table->row_count + 1) * sizeof *index->entries);
    if (!index->entries)
        return false;
    for (size_t row = 0; row < self->table->row_count; row++) {
        index_entry entry = {.hash = self->seed, .row = row};
        sql_value value = sql_integer(0);
        if (plan->bounded != NO_COLUMN)
            value = key_at(self, row, plan->bounded);
        entry.key = number_of(value);
        for (int at = 0; at < plan->equal_count && value.type != SQL_NULL; at++) {
            value = key_at(self, row, plan->equal[at]);
            entry.hash = add_to_hash(entry.hash, value);
        }
        if (value.type != SQL_NULL)
            index->entries[index->entry_count++] = entry;
    }
    qsort(index->entries, index->entry_count, sizeof *index->entries, compare_entries);
    return !self->scratch.failed;
}

/* The number of entries that come before this one. */
static size_t position_of(const row_index *index, index_entry wanted)
{
    size_t low = 0, high = index->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_entries(&index->entries[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sql_value value_of_argument(sqlite3_value *argument)
{
    switch (sqlite3_value_type(argument)) {
    case SQLITE_INTEGER:
        return sql_integer(sqlite3_value_int64(argument));
    case SQLITE_FLOAT:
        return (sql_value){SQL_REAL, .real = sqlite3_value_double(argument)};
    case SQLITE_TEXT:
        return sql_text((jfr_string){(const char *)sqlite3_value_text(argument),
                                     (size_t)sqlite3_value_bytes(argument)});
    default:
        return (sql_value){0};
    }
}

static int begin_search(sqlite3_vtab_cursor *base, int number, const char *unused, int count,
                        sqlite3_value **arguments)
{
    (void)unused;
    cursor *walk = (cursor *)base;
    connection *self = (connection *)base->pVtab;
    sql_table *table = self->table;
    row_index *index = &self->indexes.items[number];
    const search_plan *plan = &index->plan;
    *walk = (cursor){*base, NULL, 0, table->row_count};

    index_entry first = {self->seed, -INFINITY, 0}, last = {0, INFINITY, SIZE_MAX};
    bool can_use_index = count > 0;
    for (int at = 0; at < count; at++) {
        int column = at < plan->equal_count ? plan->equal[at] : plan->bounded;
        sql_value value = value_of_argument(arguments[at]);
        if (sqlite3_value_type(arguments[at]) == SQLITE_NULL ||
            table->columns[column].type == SQL_NULL) {
            walk->end = 0;
            return SQLITE_OK;
        }
        if (table->find_rows && column == 0 && at < plan->equal_count &&
            value.type == SQL_INTEGER) {
            table->find_rows(table, value.integer, &walk->position, &walk->end);
            return SQLITE_OK;
        }
        /* SQLite converts between text and numbers before it compares them. */
        if (value.type == SQL_NULL ||
            is_numeric(value.type) != is_numeric(table->columns[column].type))
            can_use_index = false;
        else if (at < plan->equal_count)
            first.hash = add_to_hash(first.hash, value);
        else
            *(at == plan->equal_count && plan->has_lower ? &first.key : &last.key) =
                number_of(value);
    }
    if (!can_use_index || (!index->entries && index->scan_count++ < SCANS_BEFORE_INDEXING))
        return SQLITE_OK;
    if (!index->entries && !build_index(self, index))
        return SQLITE_NOMEM;
    last.hash = first.hash;
    *walk = (cursor){*base, index->entries, position_of(index, first), position_of(index, last)};
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    cursor *walk = calloc(1, sizeof *walk);
    *out = (sqlite3_vtab_cursor *)walk;
    return walk ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    free(base);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
    ((cursor *)base)->position++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((cursor *)base)->position >= ((cursor *)base)->end;
}

static size_t row_of(const sqlite3_vtab_cursor *base)
{
    const cursor *walk = (const cursor *)base;
    return walk->entries ? walk->entries[walk->position].row : walk->position;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    connection *self = (connection *)base->pVtab;
    sql_set_result(context, value_at(self, row_of(base), column), &self->scratch);
    return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)row_of(base) + 1;
    return SQLITE_OK;
}

int sql_add_table(sqlite3 *db, const char *name, sql_table *table)
{
    /* Without xCreate, the module's name is a table, and costs nothing until a query uses it. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = choose_plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = begin_search,
        .xNext = advance,
        .xEof = is_at_end,
        .xColumn = read_column,
        .xRowid = read_rowid,
    };
    return sqlite3_create_module(db, name, &module, table);
}

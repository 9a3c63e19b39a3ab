/* Aggregate functions that SQLite lacks. As its own do, they pass over NULL. */
#include "analysis/sql/functions.h"

#include "base/macros.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char EXCLUSIVE; /* Its address marks percentile_exclusive(). */

/* Its memory is SQLite's, so that the limit counts it. */
typedef struct {
    double *values;
    size_t count, capacity;
    double percent;
    bool is_sorted; /* A window's values stay sorted once it has given a result. */
} percentile_state;

/* False, with an error set unless it is NULL, if the value is no number. */
static bool read_number(sqlite3_context *context, sqlite3_value *value, double *number)
{
    int type = sqlite3_value_numeric_type(value);
    *number = sqlite3_value_double(value);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        sqlite3_result_error(
            context, "statistics take numbers, not text; a time as a number has _ns after its name",
            -1);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static size_t count_below(const percentile_state *state, double number)
{
    size_t low = 0, high = state->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (state->values[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void percentile_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    percentile_state *state = sqlite3_aggregate_context(context, sizeof *state);
    double number, percent = 50;
    if (count > 1 &&
        !(read_number(context, arguments[1], &percent) && percent >= 0 && percent <= 100)) {
        sqlite3_result_error(
            context, "a percentile is from 0 to 100, as in percentile(duration_ns, 99)", -1);
        return;
    }
    if (!state || !read_number(context, arguments[0], &number))
        return;
    if (state->count == state->capacity) {
        size_t capacity = state->capacity + state->capacity / 2 + 64;
        double *values = sqlite3_realloc64(state->values, capacity * sizeof *values);
        if (!values) {
            sqlite3_result_error_nomem(context);
            return;
        }
        state->values = values;
        state->capacity = capacity;
    }
    size_t at = state->is_sorted ? count_below(state, number) : state->count;
    memmove(state->values + at + 1, state->values + at, (state->count++ - at) * sizeof number);
    state->values[at] = number;
    state->percent = percent;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort_values(percentile_state *state)
{
    if (!state->is_sorted && state->count > 1)
        qsort(state->values, state->count, sizeof *state->values, compare_doubles);
    state->is_sorted = true;
}

static void percentile_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    percentile_state *state = sqlite3_aggregate_context(context, sizeof *state);
    double number;
    if (!state || !read_number(context, arguments[0], &number))
        return;
    sort_values(state);
    size_t at = count_below(state, number);
    if (at < state->count)
        memmove(state->values + at, state->values + at + 1, (--state->count - at) * sizeof number);
}

/* Between the two nearest ranks. With the ends included, that is the standard's percentile_cont.
 * Without them, as in the JDK's views, the rank is the share of the count plus 1. */
static void percentile_value(sqlite3_context *context)
{
    percentile_state *state = sqlite3_aggregate_context(context, 0);
    if (!state || state->count == 0)
        return;
    sort_values(state);
    double last = (double)(state->count - 1);
    double rank = sqlite3_user_data(context) == &EXCLUSIVE ? state->percent * (last + 2) / 100 - 1
                                                           : state->percent * last / 100;
    rank = JFR_MAX(0, JFR_MIN(rank, last));
    size_t below = (size_t)rank;
    double low = state->values[below], high = state->values[JFR_MIN(below + 1, state->count - 1)];
    sqlite3_result_double(
        context, rank == (double)below ? low : low + (high - low) * (rank - (double)below));
}

static void percentile_finish(sqlite3_context *context)
{
    percentile_value(context);
    percentile_state *state = sqlite3_aggregate_context(context, 0);
    if (state)
        sqlite3_free(state->values);
}

/* Sums about the running means (Welford), which keep their precision for timestamps too. */
typedef struct {
    double count, mean_x, mean_y, xx, xy;
} moments;

static void change_moments(sqlite3_context *context, int count, sqlite3_value **arguments,
                           double weight)
{
    moments *sums = sqlite3_aggregate_context(context, sizeof *sums);
    double x, y;
    if (!sums || !read_number(context, arguments[0], &y) ||
        !read_number(context, arguments[count - 1], &x))
        return;
    sums->count += weight;
    if (sums->count == 0) {
        *sums = (moments){0};
        return;
    }
    double dx = x - sums->mean_x;
    sums->mean_x += weight * dx / sums->count;
    sums->mean_y += weight * (y - sums->mean_y) / sums->count;
    sums->xx += weight * dx * (x - sums->mean_x);
    sums->xy += weight * dx * (y - sums->mean_y);
}

static void moments_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    change_moments(context, count, arguments, 1);
}

static void moments_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    change_moments(context, count, arguments, -1);
}

static void stddev_value(sqlite3_context *context)
{
    const moments *sums = sqlite3_aggregate_context(context, 0);
    if (sums && sums->count > 1)
        sqlite3_result_double(context, sqrt(JFR_MAX(sums->xx, 0) / (sums->count - 1)));
}

static void slope_value(sqlite3_context *context)
{
    const moments *sums = sqlite3_aggregate_context(context, 0);
    if (sums && sums->count > 1 && sums->xx > 0)
        sqlite3_result_double(context, sums->xy / sums->xx);
}

typedef struct {
    sqlite3_value *value, *key;
} extreme_state;

/* Numbers before text, as ORDER BY has them. */
static int compare_keys(sqlite3_value *a, sqlite3_value *b)
{
    int a_type = sqlite3_value_type(a), b_type = sqlite3_value_type(b);
    if (a_type == SQLITE_INTEGER && b_type == SQLITE_INTEGER) {
        sqlite3_int64 x = sqlite3_value_int64(a), y = sqlite3_value_int64(b);
        return (x > y) - (x < y);
    }
    if (a_type < SQLITE_TEXT && b_type < SQLITE_TEXT)
        return compare_doubles(&(double){sqlite3_value_double(a)},
                               &(double){sqlite3_value_double(b)});
    if (a_type < SQLITE_TEXT || b_type < SQLITE_TEXT)
        return a_type - b_type;
    const unsigned char *x = sqlite3_value_text(a), *y = sqlite3_value_text(b);
    return x && y ? strcmp((const char *)x, (const char *)y) : 0;
}

/* Of equal keys, first() keeps the first row and last() the last. */
static void keep_extreme(sqlite3_context *context, sqlite3_value **arguments, bool is_last)
{
    extreme_state *state = sqlite3_aggregate_context(context, sizeof *state);
    if (!state || sqlite3_value_type(arguments[0]) == SQLITE_NULL ||
        sqlite3_value_type(arguments[1]) == SQLITE_NULL ||
        (state->key && (compare_keys(arguments[1], state->key) >= 0) != is_last))
        return;
    sqlite3_value_free(state->value);
    sqlite3_value_free(state->key);
    *state = (extreme_state){sqlite3_value_dup(arguments[0]), sqlite3_value_dup(arguments[1])};
    if (!state->value || !state->key)
        sqlite3_result_error_nomem(context);
}

static void first_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    keep_extreme(context, arguments, false);
}

static void last_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    keep_extreme(context, arguments, true);
}

static void extreme_finish(sqlite3_context *context)
{
    extreme_state *state = sqlite3_aggregate_context(context, 0);
    if (!state)
        return;
    if (state->value)
        sqlite3_result_value(context, state->value);
    sqlite3_value_free(state->value);
    sqlite3_value_free(state->key);
}

int sql_add_aggregates(sqlite3 *db)
{
    static const struct {
        const char *name;
        int argument_count;
        void (*add)(sqlite3_context *context, int count, sqlite3_value **arguments);
        void (*finish)(sqlite3_context *context);
        /* With these two it is a window function as well. */
        void (*value)(sqlite3_context *context);
        void (*remove)(sqlite3_context *context, int count, sqlite3_value **arguments);
    } aggregates[] = {
        {"percentile", 2, percentile_add, percentile_finish, percentile_value, percentile_remove},
        {"median", 1, percentile_add, percentile_finish, percentile_value, percentile_remove},
        {"stddev", 1, moments_add, stddev_value, stddev_value, moments_remove},
        {"slope", 2, moments_add, slope_value, slope_value, moments_remove},
        {"first", 2, first_add, extreme_finish, NULL, NULL},
        {"last", 2, last_add, extreme_finish, NULL, NULL},
    };
    int result = sqlite3_create_window_function(
        db, "percentile_exclusive", 2, SQL_PURE_FUNCTION, (void *)&EXCLUSIVE, percentile_add,
        percentile_finish, percentile_value, percentile_remove, NULL);
    for (size_t at = 0; at < JFR_COUNT_OF(aggregates) && result == SQLITE_OK; at++)
        result = sqlite3_create_window_function(db, aggregates[at].name,
                                                aggregates[at].argument_count, SQL_PURE_FUNCTION,
                                                NULL, aggregates[at].add, aggregates[at].finish,
                                                aggregates[at].value, aggregates[at].remove, NULL);
    return result;
}

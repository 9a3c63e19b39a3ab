#include "analysis/sql/event_columns.h"

#include "analysis/sql/event_types.h"
#include "analysis/table/values.h"

typedef struct {
    event_columns *columns;
    const jfr_type *type;
    bool wants_all;
    JFR_VEC(const query_words *) queries; /* Those that name the table. */
    jfr_buffer name;
} column_maker;

bool query_names_table(const query_words *query, const char *type_name, bool is_sums)
{
    const char *suffix = is_sums ? SUMS_SUFFIX : "";
    return (query->names_every_type && !is_sums) ||
           query_has(query, simple_name_of(type_name), suffix) ||
           query_has(query, type_name, suffix);
}

static bool is_wanted(const column_maker *maker, const char *name, bool is_hidden)
{
    JFR_VEC_FOR_EACH (query, &maker->queries) {
        if (((*query)->takes_all && !is_hidden) || query_has(*query, name, ""))
            return true;
    }
    return maker->wants_all;
}

static const jfr_field *field_of(const column_maker *maker, const table_column *wanted)
{
    field_path path = column_find(wanted, maker->type);
    return path.count ? path.steps[path.count - 1] : NULL;
}

static batch_column describe(const column_maker *maker, const table_column *wanted)
{
    batch_column described = {0};
    set_column_type(&described, wanted->form, field_of(maker, wanted));
    return described;
}

static sql_type sql_type_of(batch_column described, bool as_number)
{
    switch (described.type) {
    case COLUMN_BOOLEAN:
        return SQL_BOOLEAN;
    case COLUMN_FLOAT:
    case COLUMN_DOUBLE:
        return SQL_REAL;
    case COLUMN_TEXT:
        return described.is_json ? SQL_JSON : SQL_TEXT;
    case COLUMN_TIMESTAMP:
    case COLUMN_STACK:
        return as_number ? SQL_INTEGER : SQL_TEXT;
    default:
        return SQL_INTEGER;
    }
}

static int32_t decode(column_maker *maker, const table_column *wanted)
{
    column_set *decoded = &maker->columns->decoded;
    JFR_VEC_FOR_EACH (each, &decoded->list) {
        if (each->form == wanted->form && each->is_summed == wanted->is_summed &&
            strcmp(each->path, wanted->path) == 0)
            return (int32_t)(each - decoded->list.items);
    }
    columns_add(decoded, *wanted);
    return (int32_t)decoded->list.count - 1;
}

static const char *spell(column_maker *maker, const char *prefix, const char *name,
                         const char *suffix)
{
    maker->name.size = 0;
    jfr_buffer_put_text(&maker->name, prefix);
    jfr_buffer_put_text(&maker->name, name);
    jfr_buffer_put_text(&maker->name, suffix);
    return jfr_buffer_text(&maker->name);
}

/* Adds the column if it is wanted and its name is free, and then gives it. wanted may be NULL. */
static event_column *offer(column_maker *maker, const char *name, const table_column *wanted,
                           bool is_hidden, bool as_number)
{
    event_columns *columns = maker->columns;
    uint32_t taken = jfr_interner_count(&columns->names),
             number = intern_name(&columns->names, name);
    columns->failed |= number == JFR_ABSENT;
    if (number != taken || (wanted && !is_wanted(maker, name, is_hidden)))
        return NULL;
    event_column added = {
        .about = {jfr_arena_copy(&columns->texts, name, strlen(name)),
                  wanted ? sql_type_of(describe(maker, wanted), as_number) : SQL_INTEGER,
                  is_hidden},
        .source = {wanted ? decode(maker, wanted) : SOURCE_IS_JVM, NO_SOURCE, as_number},
        .field = wanted ? field_of(maker, wanted) : NULL,
    };
    if (added.about.name && jfr_vec_push(&columns->list, added))
        return &columns->list.items[columns->list.count - 1];
    columns->failed = true;
    return NULL;
}

/* Fields may differ only in case, and SQL's columns may not. */
static void offer_defaults(column_maker *maker, const column_set *defaults)
{
    JFR_VEC_FOR_EACH (each, &defaults->list) {
        spell(maker, "", each->header, "");
        if (find_name(&maker->columns->names, each->header) != JFR_ABSENT)
            jfr_buffer_printf(&maker->name, "_%td", each - defaults->list.items + 1);
        offer(maker, jfr_buffer_text(&maker->name), each, false, false);
    }
}

static void offer_variants(column_maker *maker, table_column of, bool is_sums)
{
    column_type type = describe(maker, &of).type;
    if (type == COLUMN_TIMESTAMP) {
        offer(maker, spell(maker, "", of.header, "_ns"), &of, true, true);
    } else if (of.form == FORM_TOP_FRAME) {
        of.form = FORM_TOP_METHOD;
        offer(maker, "topMethod", &of, true, false);
        of.form = FORM_STACK_ID;
        offer(maker, "stackId", &of, true, true);
        offer(maker, "stackTrace", &of, true, false);
    } else if (is_sums && of.form == FORM_VALUE && type >= COLUMN_INT64 && type <= COLUMN_DOUBLE) {
        of.is_summed = true;
        offer(maker, spell(maker, "sum_", of.header, ""), &of, true, false);
    }
}

static void offer_end_time(column_maker *maker, const column_set *defaults)
{
    const table_column *start = defaults->list.items, *duration = NULL;
    if (describe(maker, start).type != COLUMN_TIMESTAMP)
        return;
    JFR_VEC_FOR_EACH (each, &defaults->list) {
        if (strcmp(each->path, "duration") == 0 && describe(maker, each).type == COLUMN_DURATION)
            duration = each;
    }
    for (int as_number = 0; as_number < 2; as_number++) {
        event_column *end =
            offer(maker, as_number ? "endTime_ns" : "endTime", start, true, as_number);
        if (end && duration)
            end->source.duration = decode(maker, duration);
    }
}

static void offer_paths(column_maker *maker)
{
    column_set paths = {0};
    JFR_VEC_FOR_EACH (query, &maker->queries) {
        JFR_VEC_FOR_EACH (path, &(*query)->paths.keys) {
            if (columns_add_path(&paths, maker->type, path->data) && !paths.failed)
                offer(maker, path->data, &paths.list.items[paths.list.count - 1], true, false);
        }
    }
    maker->columns->failed |= paths.failed;
    columns_free(&paths);
}

void event_columns_make(event_columns *columns, const jfr_type *type, bool is_sums,
                        const query_set *queries)
{
    column_maker maker = {.columns = columns, .type = type, .wants_all = !queries};
    for (size_t at = 0; queries && at < queries->list.count; at++) {
        if (query_names_table(&queries->list.items[at], jfr_type_modern_name(type), is_sums))
            columns->failed |= !jfr_vec_push(&maker.queries, &queries->list.items[at]);
    }
    column_set defaults = {0};
    columns_add_defaults(&defaults, type, false);
    if (is_sums) {
        const table_column count = {FORM_COUNT, "", "", "count", true};
        decode(&maker, &count);
        offer(&maker, count.header, &count, false, false);
    }
    if (!defaults.failed) {
        offer_defaults(&maker, &defaults);
        offer(&maker, "jvm", NULL, true, false);
        JFR_VEC_FOR_EACH (each, &defaults.list)
            offer_variants(&maker, *each, is_sums);
        offer_end_time(&maker, &defaults);
        offer_paths(&maker);
    }
    columns->decoded.cut_short = defaults.cut_short;
    columns->failed |= defaults.failed || columns->decoded.failed || maker.name.failed;
    columns_free(&defaults);
    jfr_vec_free(&maker.queries);
    jfr_buffer_free(&maker.name);
}

void event_columns_free(event_columns *columns)
{
    jfr_vec_free(&columns->list);
    columns_free(&columns->decoded);
    jfr_interner_free(&columns->names);
    jfr_arena_free(&columns->texts);
}

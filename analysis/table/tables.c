#include "analysis/table/tables.h"

#include <ctype.h>

enum {
    MAX_TABLES = 900, /* Each keeps a file open, and the usual limit is 1,024. */
    MAX_FILE_STEM = 200,
};

jfr_status tables_open_file(table_set *tables, const char *name, jfr_output **out, jfr_error *err)
{
    jfr_buffer file = {0};
    for (size_t at = 0; at < MAX_FILE_STEM && name[at]; at++) {
        bool safe = isalnum((unsigned char)name[at]) || (at > 0 && strchr("._$-", name[at]));
        jfr_buffer_put_u8(&file, (uint8_t)(safe ? name[at] : '_'));
    }
    jfr_buffer_put_text(&file, *name ? "" : "_");
    uint32_t taken = jfr_interner_count(&tables->file_names);
    if (jfr_interner_find(&tables->file_names, file.data, file.size) != JFR_ABSENT)
        jfr_buffer_printf(&file, "~%u", taken);
    file.failed |= jfr_intern(&tables->file_names, file.data, file.size) == JFR_ABSENT;
    jfr_buffer_put_text(&file, tables->style.is_json ? ".jsonl" : ".csv");
    const char *file_name = jfr_buffer_text(&file);
    jfr_status status = file.failed
                            ? jfr_fail_nomem(err)
                            : tables->folder->open(tables->folder->context, file_name, out, err);
    jfr_buffer_free(&file);
    return status;
}

static jfr_status add_sort_column(table *made, const jfr_type *type, const char *name,
                                  jfr_error *err)
{
    JFR_TRY(columns_add_named(&made->key, type, name, err));
    table_column key = made->key.list.items[0];
    if (made->key.list.count > 1)
        return jfr_fail(err, JFR_INVALID, "'%s' is several columns; sort by one, such as %s", name,
                        key.path);
    key.header = ""; /* So that it takes no column's name. */
    columns_add(&made->columns, key);
    return JFR_OK;
}

static jfr_status choose_columns(const table_set *tables, table *made, const jfr_type *type,
                                 jfr_error *err)
{
    const table_options *options = tables->options;
    if (options->fields)
        JFR_TRY(columns_add_named(&made->columns, type, options->fields, err));
    else
        columns_add_defaults(&made->columns, type, tables->folder != NULL);
    made->shown_count = made->columns.list.count;
    put_header_row(&tables->style, &made->columns, &made->text);
    if (options->sort)
        JFR_TRY(add_sort_column(made, type, options->sort, err));
    return made->columns.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status begin_table(table_set *tables, const jfr_type *type, const char *file,
                              table **out, jfr_error *err)
{
    const char *name = jfr_type_modern_name(type);
    table *made = calloc(1, sizeof *made);
    if (!made || !jfr_vec_push(&tables->list, made)) {
        free(made);
        return jfr_fail_nomem(err);
    }
    if (jfr_intern(&tables->event_names, name, strlen(name)) == JFR_ABSENT)
        return jfr_fail_nomem(err);
    JFR_TRY(choose_columns(tables, made, type, err));
    if (made->columns.cut_short)
        diagnose_too_many_fields(tables->listener, file, name);
    made->output = tables->output;
    if (tables->folder)
        JFR_TRY(tables_open_file(tables, name, &made->output, err));
    *out = made;
    return JFR_OK;
}

jfr_status tables_find(table_set *tables, const jfr_type *type, const char *file, table **out,
                       jfr_error *err)
{
    *out = NULL;
    const char *name = jfr_type_modern_name(type);
    uint32_t index = jfr_interner_find(&tables->event_names, name, strlen(name));
    if (index != JFR_ABSENT) {
        *out = tables->list.items[index];
        if (!tables->options->fields && !(*out)->noted_extra_field)
            (*out)->noted_extra_field =
                note_extra_column(tables->listener, &(*out)->columns, type, file);
        return JFR_OK;
    }
    if (!tables->folder && tables->list.count > 0)
        return fail_and_advise(tables->listener, "several-types", err,
                               "both %s and %s are selected, but a table holds one event type",
                               jfr_interner_key(&tables->event_names, 0).data, name);
    if (tables->list.count < MAX_TABLES)
        return begin_table(tables, type, file, out, err);
    if (!tables->noted_too_many)
        diagnose_damage(
            tables->listener, "too-many-tables", file,
            "%s: more than %d event types have events; %s and any later ones get no table", file,
            MAX_TABLES, name);
    tables->noted_too_many = true;
    return JFR_OK;
}

void tables_free(table_set *tables)
{
    JFR_VEC_FOR_EACH (each, &tables->list) {
        columns_free(&(*each)->columns);
        columns_free(&(*each)->key);
        jfr_buffer_free(&(*each)->text);
        free(*each);
    }
    jfr_vec_free(&tables->list);
    jfr_interner_free(&tables->event_names);
    jfr_interner_free(&tables->file_names);
}

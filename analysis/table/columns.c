#include "analysis/table/columns.h"

#include "base/diagnostics.h"
#include "dataset/event_filter.h"
#include "dataset/java_names.h"

enum {
    MAX_FIELDS_MET = 16 * MAX_COLUMNS,
    MAX_NAME_BYTES = 1024,
};

const jfr_type *held_type(const jfr_field *field)
{
    for (size_t steps = 0; steps < MAX_PATH_STEPS && !jfr_field_is_array(field); steps++) {
        const jfr_type *type = jfr_field_type(field);
        if (!jfr_type_is_simple(type))
            return type;
        field = jfr_type_field(type, 0);
    }
    return NULL;
}

static const char *unit_suffix(const jfr_field *field)
{
    const jfr_type *type = held_type(field);
    if (!type || jfr_type_kind(type) < JFR_KIND_BYTE || jfr_type_kind(type) > JFR_KIND_DOUBLE)
        return "";
    bool rate = jfr_field_find_annotation(field, "jdk.jfr.Frequency") != NULL;
    switch (jfr_field_meaning(field)) {
    case JFR_MEANING_TIMESPAN:
        return "_ns";
    case JFR_MEANING_BYTES:
        return rate ? "_bytes_per_s" : "_bytes";
    case JFR_MEANING_BITS:
        return rate ? "_bits_per_s" : "_bits";
    case JFR_MEANING_FRACTION:
        return "_fraction";
    case JFR_MEANING_FREQUENCY:
        return "_hz";
    default:
        return "";
    }
}

/* A field's own name may hold dots, so the longest reading comes first. */
static field_path find_path(const jfr_type *type, const char *path)
{
    field_path found = {0};
    char name[MAX_NAME_BYTES + 1];
    while (type && found.count < MAX_PATH_STEPS) {
        const jfr_field *field = jfr_type_find_field(type, path);
        if (field) {
            found.steps[found.count++] = field;
            return found;
        }
        size_t size = strcspn(path, ".");
        if (!path[size] || size > MAX_NAME_BYTES)
            break;
        memcpy(name, path, size);
        name[size] = '\0';
        if (!(field = jfr_type_find_field(type, name)))
            break;
        found.steps[found.count++] = field;
        type = held_type(field);
        path += size + 1;
    }
    return (field_path){0};
}

field_path column_find(const table_column *wanted, const jfr_type *type)
{
    bool has_field = wanted->form != FORM_FILE && wanted->form != FORM_COUNT;
    field_path found = has_field ? find_path(type, wanted->path) : (field_path){0};
    if (found.count > 0 && strcmp(unit_suffix(found.steps[found.count - 1]), wanted->unit) != 0)
        found.count = 0;
    return found;
}

/* SQL cannot take a dot in a bare name, nor two columns with one name. */
static const char *unique_header(column_set *columns, const char *name, const char *unit)
{
    jfr_buffer header = {0};
    for (const char *at = name; *at; at++)
        jfr_buffer_put_u8(&header, (uint8_t)(*at == '.' ? '_' : *at));
    jfr_buffer_put_text(&header, unit);
    size_t plain_size = header.size;
    if (jfr_interner_find(&columns->headers, header.data, header.size) != JFR_ABSENT)
        for (size_t number = columns->list.count + 1; !header.failed; number++) {
            header.size = plain_size;
            jfr_buffer_printf(&header, "_%zu", number);
            if (jfr_interner_find(&columns->headers, header.data, header.size) == JFR_ABSENT)
                break;
        }
    uint32_t index = jfr_intern(&columns->headers, jfr_buffer_string(&header).data, header.size);
    bool made = !header.failed && index != JFR_ABSENT;
    jfr_buffer_free(&header);
    return made ? jfr_interner_key(&columns->headers, index).data : NULL;
}

static void push_column(column_set *columns, table_column added)
{
    added.path = jfr_arena_copy(&columns->paths, added.path, strlen(added.path));
    if (!added.path || !added.header || !jfr_vec_push(&columns->list, added))
        columns->failed = true;
}

static void add_column(column_set *columns, column_form form, const char *path, const char *name,
                       const char *unit)
{
    if (columns->list.count == MAX_COLUMNS)
        columns->cut_short = true;
    else
        push_column(columns,
                    (table_column){form, path, unit, unique_header(columns, name, unit), false});
}

void columns_add(column_set *columns, table_column wanted)
{
    wanted.header = unique_header(columns, wanted.header, "");
    push_column(columns, wanted);
}

bool columns_add_path(column_set *columns, const jfr_type *type, const char *path)
{
    field_path found = find_path(type, path);
    if (found.count > 0)
        push_column(columns,
                    (table_column){FORM_VALUE, path, unit_suffix(found.steps[found.count - 1]),
                                   jfr_arena_copy(&columns->paths, path, strlen(path)), false});
    return found.count > 0;
}

/* A structure that is stored in the event becomes a column for each of its fields. */
static void add_field(column_set *columns, const jfr_field *field, const char *parent, size_t depth)
{
    const char *name = jfr_field_name(field);
    char path[MAX_NAME_BYTES + 1];
    if (++columns->fields_met > MAX_FIELDS_MET ||
        strlen(parent) + 1 + strnlen(name, MAX_NAME_BYTES) > MAX_NAME_BYTES) {
        columns->cut_short = true;
        return;
    }
    stpcpy(stpcpy(stpcpy(path, parent), *parent ? "." : ""), name);
    const jfr_type *type = held_type(field);
    if (type && jfr_type_kind(type) == JFR_KIND_OBJECT && !jfr_field_is_constant(field) &&
        depth < MAX_PATH_STEPS) {
        for (size_t at = 0; at < jfr_type_field_count(type) && !columns->cut_short; at++)
            add_field(columns, jfr_type_field(type, at), path, depth + 1);
    } else {
        add_column(columns, FORM_VALUE, path, path, unit_suffix(field));
    }
}

void columns_add_defaults(column_set *columns, const jfr_type *type, bool with_stack_id)
{
    bool has_stack = false;
    for (size_t at = 0; at < jfr_type_field_count(type) && !columns->cut_short; at++) {
        const jfr_field *field = jfr_type_field(type, at);
        const char *name = jfr_field_name(field);
        type_role role = role_of(held_type(field));
        if (role == ROLE_STACK_TRACE && strcmp(name, "stackTrace") == 0) {
            has_stack = true;
            continue;
        }
        add_field(columns, field, "", 1);
        /* Names repeat, and virtual threads have none. */
        if (role == ROLE_THREAD && jfr_type_find_field(held_type(field), "javaThreadId"))
            add_field(columns, jfr_type_find_field(held_type(field), "javaThreadId"), name, 2);
    }
    if (has_stack) {
        add_column(columns, FORM_TOP_FRAME, "stackTrace", "topFrame", "");
        add_column(columns, FORM_TOP_LINE, "stackTrace", "topLine", "");
    }
    if (has_stack && with_stack_id)
        add_column(columns, FORM_STACK_ID, "stackTrace", "stackId", "");
    add_column(columns, FORM_FILE, "", "file", "");
}

static jfr_status refuse_name(const column_set *defaults, const jfr_type *type, const char *name,
                              jfr_error *err)
{
    jfr_buffer choices = {0};
    JFR_VEC_FOR_EACH (known, &defaults->list) {
        if (known->form == FORM_TOP_FRAME)
            jfr_buffer_put_text(&choices, ", stackTrace");
        jfr_buffer_printf(&choices, "%s%s", choices.size ? ", " : "",
                          known->form == FORM_VALUE ? known->path : known->header);
    }
    jfr_error_set(err, JFR_INVALID, "%s has no field '%s'; it has %s", jfr_type_name(type), name,
                  jfr_buffer_text(&choices));
    jfr_buffer_free(&choices);
    return JFR_INVALID;
}

static jfr_status add_named(column_set *columns, const column_set *defaults, const jfr_type *type,
                            jfr_string given, jfr_error *err)
{
    char *name = jfr_arena_copy(&columns->paths, given.data, given.size);
    if (!name)
        return jfr_fail_nomem(err);
    field_path path = find_path(type, name);
    if (path.count > 0) {
        const jfr_field *last = path.steps[path.count - 1];
        name[path.count > 1 ? given.size - strlen(jfr_field_name(last)) - 1 : 0] = '\0';
        add_field(columns, last, name, path.count);
        return JFR_OK;
    }
    JFR_VEC_FOR_EACH (known, &defaults->list) {
        if (strcmp(known->header, name) == 0) {
            add_column(columns, known->form, known->path,
                       known->form == FORM_VALUE ? known->path : known->header, known->unit);
            return JFR_OK;
        }
    }
    return refuse_name(defaults, type, name, err);
}

jfr_status columns_add_named(column_set *columns, const jfr_type *type, const char *names,
                             jfr_error *err)
{
    column_set defaults = {0};
    columns_add_defaults(&defaults, type, false);
    jfr_status status = defaults.failed ? jfr_fail_nomem(err) : JFR_OK;
    for (jfr_string name; status == JFR_OK && filter_next_pattern(&names, &name);)
        status = add_named(columns, &defaults, type, name, err);
    if (status == JFR_OK && columns->failed)
        status = jfr_fail_nomem(err);
    if (status == JFR_OK && columns->list.count == 0)
        status = refuse_name(&defaults, type, "", err);
    columns_free(&defaults);
    return status;
}

void diagnose_too_many_fields(const jfr_listener *listener, const char *file, const char *type_name)
{
    diagnose_damage(listener, "too-many-fields", file,
                    "%s: %s has more fields than a table can hold (%d); the rest are left out",
                    file, type_name, MAX_COLUMNS);
}

bool note_extra_column(const jfr_listener *listener, const column_set *columns,
                       const jfr_type *type, const char *file)
{
    column_set own = {0};
    columns_add_defaults(&own, type, false);
    const char *extra = NULL;
    for (size_t at = 0; at < own.list.count && !extra; at++) {
        const char *header = own.list.items[at].header;
        extra = jfr_interner_find(&columns->headers, header, strlen(header)) == JFR_ABSENT ? header
                                                                                           : NULL;
    }
    if (extra)
        diagnose_note(
            listener, "extra-column",
            "%s: %s has the column %s here, but not in the recording that began the table; "
            "name this file first to get it",
            file, jfr_type_name(type), extra);
    columns_free(&own);
    return extra != NULL;
}

void columns_free(column_set *columns)
{
    jfr_vec_free(&columns->list);
    jfr_interner_free(&columns->headers);
    jfr_arena_free(&columns->paths);
}

#include "agent/hotspot/vm_structs.h"

#include "base/text.h"

#include <dlfcn.h>
#include <stdio.h>

static void note_missing(vm_structs *tables, const char *what, const char *names)
{
    if (!*tables->missing)
        snprintf(tables->missing, sizeof tables->missing, "%s%.*s", what, (int)strcspn(names, " "),
                 names);
}

static uintptr_t exported(vm_structs *tables, void *libjvm, const char *table, const char *item)
{
    char name[80];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, item);
    const void *variable = libjvm ? dlsym(libjvm, name) : NULL;
    if (!variable)
        note_missing(tables, "", name);
    return variable ? peek((uintptr_t)variable) : 0;
}

static vm_table open_table(vm_structs *tables, void *libjvm, const char *table,
                           const char *name_column, const char *value_column)
{
    vm_table opened = {.rows = exported(tables, libjvm, table, "s")};
    opened.stride = exported(tables, libjvm, table, "EntryArrayStride");
    opened.name_column = exported(tables, libjvm, table, name_column);
    opened.value_column = exported(tables, libjvm, table, value_column);
    if (!opened.rows || !opened.stride)
        note_missing(tables, "the rows of its table of type ", table);
    return opened;
}

jfr_status vm_structs_open(vm_structs *tables, void *libjvm, jfr_error *err)
{
    *tables = (vm_structs){0};
    tables->fields =
        open_table(tables, libjvm, "Struct", "EntryTypeNameOffset", "EntryOffsetOffset");
    tables->types = open_table(tables, libjvm, "Type", "EntryTypeNameOffset", "EntrySizeOffset");
    tables->field_name_column = exported(tables, libjvm, "Struct", "EntryFieldNameOffset");
    tables->type_string_column = exported(tables, libjvm, "Struct", "EntryTypeStringOffset");
    tables->is_static_column = exported(tables, libjvm, "Struct", "EntryIsStaticOffset");
    tables->address_column = exported(tables, libjvm, "Struct", "EntryAddressOffset");
    if (*tables->missing)
        return jfr_fail(err, JFR_UNSUPPORTED, "it does not export %s", tables->missing);
    return JFR_OK;
}

static const char *text_at(uintptr_t row, uintptr_t column)
{
    return (const char *)peek(row + column);
}

/* The first row with this name from `row` on, or 0. */
static uintptr_t find_row(const vm_table *table, uintptr_t row, jfr_string name)
{
    for (const char *found; (found = text_at(row, table->name_column)); row += table->stride) {
        if (strncmp(found, name.data, name.size) == 0 && !found[name.size])
            return row;
    }
    return 0;
}

uintptr_t vm_type_size(const vm_structs *tables, const char *type)
{
    uintptr_t row = find_row(&tables->types, tables->types.rows, jfr_string_of(type));
    return row ? peek(row + tables->types.value_column) : 0;
}

static uint8_t width_of(const vm_structs *tables, const char *type)
{
    static const struct {
        const char *name;
        uint8_t width;
    } plain[] = {{"address", 8}, {"int16_t", 2}, {"uint16_t", 2}, {"pid_t", 4}, {"uint", 4}};
    if (!type)
        return 0;
    if (strchr(type, '*'))
        return sizeof(void *);
    if (strncmp(type, "const ", 6) == 0 || strncmp(type, "volatile ", 9) == 0)
        type = strchr(type, ' ') + 1;
    for (size_t at = 0; at < JFR_COUNT_OF(plain); at++) {
        if (strcmp(type, plain[at].name) == 0)
            return plain[at].width;
    }
    uintptr_t size = vm_type_size(tables, type);
    return size == 1 || size == 2 || size == 4 || size == 8 ? (uint8_t)size : 0;
}

static vm_field find_one(const vm_structs *tables, const char *name, size_t size)
{
    const char *last_colon = memrchr(name, ':', size);
    jfr_string type = {name, (size_t)(last_colon - name) - 1};
    jfr_string field = {last_colon + 1, size - type.size - 2};
    const vm_table *table = &tables->fields;
    for (uintptr_t row = table->rows; (row = find_row(table, row, type)); row += table->stride) {
        if (!jfr_string_is(field, text_at(row, tables->field_name_column)))
            continue;
        bool is_static = peek32(row + tables->is_static_column);
        return (vm_field){peek(row + (is_static ? tables->address_column : table->value_column)),
                          width_of(tables, text_at(row, tables->type_string_column)), true};
    }
    return (vm_field){0};
}

vm_field vm_find(const vm_structs *tables, const char *names)
{
    vm_field field = {0};
    while (*names && !field.exists) {
        size_t size = strcspn(names, " ");
        field = find_one(tables, names, size);
        names += size + (names[size] == ' ');
    }
    return field;
}

vm_field vm_require_number(vm_structs *tables, const char *names)
{
    vm_field field = vm_find(tables, names);
    if (!field.width)
        note_missing(tables, field.exists ? "the type of " : "", names);
    return field;
}

uintptr_t vm_require_offset(vm_structs *tables, const char *names)
{
    vm_field field = vm_find(tables, names);
    if (!field.exists)
        note_missing(tables, "", names);
    return field.offset;
}

uintptr_t vm_require_size(vm_structs *tables, const char *type)
{
    uintptr_t size = vm_type_size(tables, type);
    if (!size)
        note_missing(tables, "the size of ", type);
    return size;
}

vm_flag vm_find_flag(vm_structs *tables, const char *name)
{
    const uint32_t origin_mask = 15;
    uintptr_t flags = vm_require_offset(tables, "JVMFlag::flags Flag::flags");
    uintptr_t count = vm_require_offset(tables, "JVMFlag::numFlags Flag::numFlags");
    uintptr_t name_at = vm_require_offset(tables, "JVMFlag::_name Flag::_name");
    uintptr_t value_at = vm_require_offset(tables, "JVMFlag::_addr Flag::_addr");
    uintptr_t origin_at = vm_require_offset(tables, "JVMFlag::_flags Flag::_flags");
    uintptr_t size = vm_type_size(tables, "JVMFlag") + vm_type_size(tables, "Flag");
    for (uintptr_t at = 0; !*tables->missing && at < peek(count); at++) {
        uintptr_t flag = peek(flags) + at * size, text = peek(flag + name_at);
        if (text && peek_starts_with(text, name) && !peek8(text + strlen(name)))
            return (vm_flag){peek(flag + value_at), !(peek32(flag + origin_at) & origin_mask)};
    }
    return (vm_flag){0};
}

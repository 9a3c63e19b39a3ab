/* The tables in which HotSpot describes its own structures for debuggers. */
#ifndef JFRKIT_AGENT_HOTSPOT_VM_STRUCTS_H
#define JFRKIT_AGENT_HOTSPOT_VM_STRUCTS_H

#include "agent/os/guard.h"
#include "base/error.h"

typedef struct {
    uintptr_t rows, stride;
    uintptr_t name_column, value_column;
} vm_table;

typedef struct {
    vm_table fields, types;
    uintptr_t field_name_column, type_string_column, is_static_column, address_column;
    char missing[160]; /* The first required item that was not found. */
} vm_structs;

typedef struct {
    uintptr_t offset; /* Of a static field, its address. */
    uint8_t width;    /* 0 where it is not a number or a pointer. */
    bool exists;
} vm_field;

jfr_status vm_structs_open(vm_structs *tables, void *libjvm, jfr_error *err);

/* A name is "Type::field", or several of them separated by spaces, of which the first found counts.
 */
vm_field vm_find(const vm_structs *tables, const char *names);

/* These note what is missing, and then give 0. */
vm_field vm_require_number(vm_structs *tables, const char *names);
uintptr_t vm_require_offset(vm_structs *tables, const char *names);
uintptr_t vm_require_size(vm_structs *tables, const char *type);

/* One of the JVM's -XX flags. */
typedef struct {
    uintptr_t value; /* Its address; 0 if there is no such flag. */
    bool is_default;
} vm_flag;

vm_flag vm_find_flag(vm_structs *tables, const char *name);

static inline bool vm_flag_is_on(vm_structs *tables, const char *name)
{
    vm_flag flag = vm_find_flag(tables, name);
    return flag.value && peek8(flag.value);
}

/* 0 if it is unknown. */
uintptr_t vm_type_size(const vm_structs *tables, const char *type);

/* A static field's base is 0. */
static inline uintptr_t vm_unsigned(uintptr_t base, vm_field field)
{
    uintptr_t address = base + field.offset;
    if (field.width == 4)
        return peek32(address);
    if (field.width == 2)
        return peek16(address);
    return field.width == 1 ? peek8(address) : peek(address);
}

static inline intptr_t vm_signed(uintptr_t base, vm_field field)
{
    unsigned spare_bits = (64 - 8u * field.width) & 63;
    return (intptr_t)(vm_unsigned(base, field) << spare_bits) >> spare_bits;
}

#endif

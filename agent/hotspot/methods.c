#include "agent/hotspot/methods.h"

#include "agent/hotspot/code_cache.h"
#include "base/hash.h"

#include <string.h>

enum {
    ACC_NATIVE = 0x100,
    HAS_LINE_TABLE = 1,
    LINE_ESCAPE = 0xff,
    MAX_LINE_ENTRIES = 1 << 16,
};

static uintptr_t constant_part(const hotspot *vm, uintptr_t method)
{
    return peek(method + vm->method.constant_part);
}

static vm_symbol symbol_at(const hotspot *vm, uintptr_t symbol)
{
    return (vm_symbol){symbol + vm->method.symbol_body,
                       vm_unsigned(symbol, vm->method.symbol_length)};
}

static vm_symbol pool_symbol(const hotspot *vm, uintptr_t constant, vm_field index)
{
    uintptr_t entries = peek(constant + vm->method.pool) + vm->method.pool_size;
    return symbol_at(vm, peek_slot(entries, (intptr_t)vm_unsigned(constant, index)));
}

static uintptr_t holder_of(const hotspot *vm, uintptr_t constant)
{
    return peek(peek(constant + vm->method.pool) + vm->method.holder);
}

static vm_symbol class_name_of(const hotspot *vm, uintptr_t constant)
{
    return symbol_at(vm, peek(holder_of(vm, constant) + vm->method.class_name));
}

method_names method_names_of(const hotspot *vm, uintptr_t method)
{
    uintptr_t constant = constant_part(vm, method);
    return (method_names){class_name_of(vm, constant),
                          pool_symbol(vm, constant, vm->method.name_index),
                          pool_symbol(vm, constant, vm->method.signature_index)};
}

static bool symbol_is(vm_symbol symbol, const char *text)
{
    return symbol.size == strlen(text) && peek_starts_with(symbol.bytes, text);
}

bool method_is(const hotspot *vm, uintptr_t method, const char *class_name, const char *name)
{
    uintptr_t constant = constant_part(vm, method);
    return symbol_is(pool_symbol(vm, constant, vm->method.name_index), name) &&
           symbol_is(class_name_of(vm, constant), class_name);
}

int32_t method_bci(const hotspot *vm, uintptr_t method, uintptr_t bytecode_pointer)
{
    uintptr_t constant = constant_part(vm, method);
    uintptr_t bci = bytecode_pointer - (constant + vm->method.constant_size);
    return bci < vm_unsigned(constant, vm->method.code_size) ? (int32_t)bci : -1;
}

static uint32_t read_zigzag(const hotspot *vm, uintptr_t *address)
{
    uint32_t value = read_compressed(vm, address);
    return value >> 1 ^ (0 - (value & 1));
}

int32_t method_line(const hotspot *vm, uintptr_t method, int32_t bci)
{
    uintptr_t constant = constant_part(vm, method);
    if (!(vm_unsigned(constant, vm->method.flags) & HAS_LINE_TABLE))
        return 0;
    uintptr_t at =
        constant + vm->method.constant_size + vm_unsigned(constant, vm->method.code_size);
    uint32_t start = 0, line = 0, best_start = 0, best_line = 0;
    for (int entries = 0; entries < MAX_LINE_ENTRIES; entries++) {
        uint8_t step = peek8(at++);
        if (step == 0)
            break;
        start += step == LINE_ESCAPE ? read_zigzag(vm, &at) : step >> 3u;
        line += step == LINE_ESCAPE ? read_zigzag(vm, &at) : step & 7u;
        if (start == (uint32_t)bci)
            return (int32_t)line;
        if (start < (uint32_t)bci && start >= best_start) {
            best_start = start;
            best_line = line;
        }
    }
    return (int32_t)best_line;
}

bool method_is_native(const hotspot *vm, uintptr_t method)
{
    return vm_unsigned(method, vm->method.access_flags) & ACC_NATIVE;
}

static uint64_t hash_symbol(vm_symbol symbol, uint64_t hash)
{
    size_t at = 0;
    for (; at + WORD <= symbol.size; at += WORD)
        hash = jfr_hash_u64(peek(symbol.bytes + at), hash);
    uint64_t rest = symbol.size;
    for (; at < symbol.size; at++)
        rest = rest << 8 | peek8(symbol.bytes + at);
    return jfr_hash_u64(rest, hash);
}

uint64_t method_fingerprint(const hotspot *vm, uintptr_t method)
{
    uintptr_t constant = constant_part(vm, method);
    uint64_t hash = jfr_hash_u64(method, vm_unsigned(constant, vm->method.code_size) << 48);
    hash = hash_symbol(class_name_of(vm, constant), hash);
    return hash_symbol(pool_symbol(vm, constant, vm->method.name_index), hash);
}

uintptr_t method_listed_id(const hotspot *vm, uintptr_t method)
{
    uintptr_t constant = constant_part(vm, method);
    uintptr_t ids = peek(holder_of(vm, constant) + vm->method.ids);
    uintptr_t number = vm_unsigned(constant, vm->method.number);
    return ids && number < peek(ids) ? peek_slot(ids, (intptr_t)number + 1) : 0;
}

jmethodID method_id(const hotspot *vm, uintptr_t method)
{
    uintptr_t id = method_listed_id(vm, method);
    /* Up to JDK 25 an id points to its Method. From 26 on it is a counter (JDK-8268406). */
    return id <= UINT32_MAX || peek(id) == method ? (jmethodID)id : NULL;
}

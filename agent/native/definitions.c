#include "agent/native/definitions.h"

#include "agent/native/libraries.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool native_definitions_hold(const native_definitions *found, uintptr_t address)
{
    for (size_t at = 0; at < found->count; at++) {
        if (found->addresses[at] == address)
            return true;
    }
    return address == found->plt_entry;
}

static void add_if_named(native_definitions *found, const struct dl_phdr_info *object,
                         uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = (const Elf64_Sym *)native_dynamic_address(object, DT_SYMTAB) + index;
    const char *strings = (const char *)native_dynamic_address(object, DT_STRTAB);
    uintptr_t address = object->dlpi_addr + symbol->st_value;
    if (!symbol->st_value || strcmp(strings + symbol->st_name, name) != 0 ||
        native_definitions_hold(found, address))
        return;
    if (symbol->st_shndx == SHN_UNDEF)
        found->plt_entry = address;
    else if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
             found->count == NATIVE_MAX_DEFINITIONS)
        found->has_more = true;
    else
        found->addresses[found->count++] = address;
}

static void search_gnu_hash(native_definitions *found, const struct dl_phdr_info *object,
                            const uint32_t *table, const char *name)
{
    uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1];
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *chains = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index && index >= first_hashed; index++) {
        uint32_t entry =
            chains[index - first_hashed]; /* A hash, whose lowest bit ends the chain. */
        if (entry >> 1 == hash >> 1)
            add_if_named(found, object, index, name);
        if (entry & 1)
            break;
    }
}

static void search_classic_hash(native_definitions *found, const struct dl_phdr_info *object,
                                const uint32_t *table, const char *name)
{
    uint32_t hash = 0, bucket_count = table[0];
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (uint8_t)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0xfffffff;
    }
    const uint32_t *buckets = table + 2, *chains = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index; index = chains[index])
        add_if_named(found, object, index, name);
}

void native_definitions_add(native_definitions *found, const struct dl_phdr_info *object,
                            const char *name)
{
    const uint32_t *gnu = (void *)native_dynamic_address(object, DT_GNU_HASH);
    const uint32_t *table = gnu ? gnu : (void *)native_dynamic_address(object, DT_HASH);
    if (table && table[0])
        (gnu ? search_gnu_hash : search_classic_hash)(found, object, table, name);
}

typedef struct {
    size_t skip;
    char path[512];
} object_search;

static int name_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    object_search *search = context;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

/* The definition in the first library that has one of its own. */
static void *find_in_libraries(const char *name)
{
    for (size_t index = 1;; index++) {
        object_search search = {.skip = index};
        native_objects_visit(name_object, &search);
        if (!*search.path)
            return NULL;
        void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        void *found = dlsym(library, name);
        Dl_info where;
        bool is_own = found && dladdr(found, &where) && strcmp(where.dli_fname, search.path) == 0;
        dlclose(library);
        if (is_own)
            return found;
    }
}

/* Where a program that is not position-independent takes a function's address, dlsym gives the
 * program's PLT entry, which would lead a hook back to itself. */
void *native_global_definition(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    Dl_info where;
    const Elf64_Sym *symbol = NULL;
    if (found && dladdr1(found, &where, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx == SHN_UNDEF)
        found = find_in_libraries(name);
    return found;
}

#include "agent/native/imports.h"

#include "agent/native/libraries.h"
#include "base/macros.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_HOOKS = 16
};

static const native_import *hooks[MAX_HOOKS];
static _Atomic size_t hook_count;
static atomic_bool has_work_left;

typedef struct {
    const struct dl_phdr_info *info;
    uintptr_t begin, end;
    uintptr_t sealed_begin, sealed_end; /* The pages that become read-only after relocation. */
    const Elf64_Sym *symbols;
    const char *strings;
} patched_object;

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* The kernel adds 0 to the word, or says that it cannot. */
static bool is_writable(void *address)
{
    int nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, NULL, address,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

static void write_slot(const patched_object *object, _Atomic uintptr_t *slot, uintptr_t value)
{
    uintptr_t address = (uintptr_t)slot;
    if (address < object->sealed_begin || address >= object->sealed_end) {
        if (is_writable(slot))
            *slot = value;
    } else if (is_writable(slot)) {
        has_work_left = true; /* Still being relocated: sealing it now would crash the loader. */
    } else if (mprotect((void *)page_of(address), 1, PROT_READ | PROT_WRITE) == 0) {
        *slot = value;
        mprotect((void *)page_of(address), 1, PROT_READ);
    }
}

static void patch_slot(const patched_object *object, const Elf64_Rela *relocation,
                       const Elf64_Sym *symbol, const native_import *import)
{
    _Atomic uintptr_t *slot = (void *)(object->info->dlpi_addr + relocation->r_offset);
    uintptr_t target = *slot, real = (uintptr_t)import->real;
    bool is_lazy = ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT &&
                   target >= object->begin && target < object->end;
    bool has_own = symbol->st_shndx != SHN_UNDEF &&
                   object->info->dlpi_addr + symbol->st_value == target && target != real;
    /* A slot that leads anywhere else is bound to another implementation, or to another tool. */
    if (target == real || (is_lazy && !has_own))
        write_slot(object, slot, (uintptr_t)import->hook);
    else if (target < object->end - object->begin && ELF64_ST_BIND(symbol->st_info) != STB_WEAK &&
             ELF64_R_TYPE(relocation->r_info) != R_X86_64_64)
        has_work_left = true; /* Not relocated yet. */
}

static void patch_relocations(const patched_object *object, int64_t address_tag, int64_t size_tag)
{
    const Elf64_Rela *relocations = (void *)native_dynamic_address(object->info, address_tag);
    size_t count = native_dynamic_value(object->info, size_tag) / sizeof *relocations;
    size_t first = address_tag == DT_RELA ? native_dynamic_value(object->info, DT_RELACOUNT) : 0;
    for (size_t at = first; relocations && at < count; at++) {
        uint64_t type = ELF64_R_TYPE(relocations[at].r_info);
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) ||
            relocations[at].r_offset % sizeof(uintptr_t) != 0)
            continue;
        const Elf64_Sym *symbol = &object->symbols[ELF64_R_SYM(relocations[at].r_info)];
        const char *name = object->strings + symbol->st_name;
        for (size_t index = 0, known = hook_count; index < known; index++) {
            if (*name == *hooks[index]->name && strcmp(name, hooks[index]->name) == 0)
                patch_slot(object, &relocations[at], symbol, hooks[index]);
        }
    }
}

static int patch_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    patched_object object = {.info = info,
                             .symbols = (void *)native_dynamic_address(info, DT_SYMTAB),
                             .strings = (void *)native_dynamic_address(info, DT_STRTAB)};
    native_object_extent(info, 0, &object.begin, &object.end);
    bool is_agent = (uintptr_t)hooks >= object.begin && (uintptr_t)hooks < object.end;
    if (is_agent || !object.symbols || !object.strings)
        return 0;
    for (size_t at = 0; at < info->dlpi_phnum; at++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[at];
        if (segment->p_type == PT_GNU_RELRO) {
            object.sealed_begin = page_of(info->dlpi_addr + segment->p_vaddr);
            object.sealed_end = page_of(info->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    patch_relocations(&object, DT_JMPREL, DT_PLTRELSZ);
    patch_relocations(&object, DT_RELA, DT_RELASZ);
    return 0;
}

void native_imports_refresh(void)
{
    int saved_errno = errno;
    if (native_libraries_refresh())
        has_work_left = true;
    if (atomic_exchange(&has_work_left, false) && !native_objects_visit(patch_object, NULL))
        has_work_left = true;
    errno = saved_errno;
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
static native_function find_definition(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    Dl_info where;
    const Elf64_Sym *symbol = NULL;
    if (found && dladdr1(found, &where, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx == SHN_UNDEF)
        found = find_in_libraries(name);
    return (native_function)found;
}

void native_imports_hook(native_import *imports, size_t count)
{
    for (size_t at = 0; at < count && hook_count < MAX_HOOKS; at++) {
        if (imports[at].real)
            continue;
        imports[at].real = find_definition(imports[at].name);
        if (imports[at].real) {
            hooks[hook_count] = &imports[at];
            hook_count++;
        }
    }
    has_work_left = true;
    native_imports_refresh();
}

#include "agent/native/imports.h"

#include "agent/arch/arch.h"
#include "agent/native/definitions.h"
#include "agent/native/lazy_slots.h"
#include "agent/native/libraries.h"
#include "agent/os/clock.h"
#include "base/macros.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_HOOKS = 64
};

/* How often a lazy slot without a thunk is looked at. */
#define LAZY_RETRY_NS (200 * AGENT_MILLISECOND)

static const native_import *hooks[MAX_HOOKS];
static atomic_bool has_one_definition[MAX_HOOKS];
static _Atomic size_t hook_count;
static atomic_bool has_work_left;
static int64_t retry_at; /* Under the visitors' lock. */

/* The loader's count of loaded objects at a time when it had relocated them all. */
static _Atomic unsigned long long settled_adds;

typedef struct {
    const struct dl_phdr_info *info;
    uintptr_t begin, end;
    uintptr_t relro_begin, relro_end; /* The pages that become read-only after relocation. */
} loaded_object;

typedef struct {
    const loaded_object *object;
    _Atomic uintptr_t *address;
    uintptr_t target;
    uint64_t type;
    bool is_weak;
    const native_import *import;
    const native_definitions *definitions;
} import_slot;

/* One walk over every slot of some imports. */
typedef struct slot_scan {
    const native_import *const *imports;
    size_t count;
    void (*visit)(struct slot_scan *scan, const import_slot *slot);
    size_t taken;
    uintptr_t other_hook;
} slot_scan;

/* Belongs to the scan that is running. Not on the stack, which may be a small one of the host's. */
static native_definitions definitions[MAX_HOOKS];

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

/* The loader, the program or another tool may have just written to the slot. */
static void swap_slot(const import_slot *slot, uintptr_t value)
{
    uintptr_t expected = slot->target;
    if (!atomic_compare_exchange_strong(slot->address, &expected, value))
        has_work_left = true;
}

/* Leaves the page's protection as it finds it. */
static void write_slot(const import_slot *slot, uintptr_t value)
{
    uintptr_t address = (uintptr_t)slot->address;
    bool is_relro = address >= slot->object->relro_begin && address < slot->object->relro_end;
    if (is_writable(slot->address)) {
        /* A writable RELRO page was left so by another tool, or the loader is about to seal it. */
        if (!is_relro || slot->object->info->dlpi_adds == settled_adds)
            swap_slot(slot, value);
        else
            has_work_left = true;
    } else if (is_relro && mprotect((void *)page_of(address), 1, PROT_READ | PROT_WRITE) == 0) {
        swap_slot(slot, value);
        mprotect((void *)page_of(address), 1, PROT_READ);
    }
}

static bool lies_in(const loaded_object *object, uintptr_t address)
{
    return address >= object->begin && address < object->end;
}

static bool is_unrelocated(const import_slot *slot)
{
    return slot->target < slot->object->end - slot->object->begin;
}

static bool is_lazy(const import_slot *slot)
{
    return slot->type == RELOCATION_JUMP_SLOT && lies_in(slot->object, slot->target) &&
           !native_definitions_hold(slot->definitions, slot->target) && is_lazy_stub(slot->target);
}

static bool is_only_definition(const native_definitions *found, const native_import *import)
{
    return found->count == 1 && !found->has_more && found->addresses[0] == (uintptr_t)import->real;
}

static bool is_spared(const import_slot *slot)
{
    return slot->import->spares_definer && lies_in(slot->object, (uintptr_t)slot->import->real);
}

static void patch_lazy_slot(const import_slot *slot)
{
    uintptr_t entry =
        is_only_definition(slot->definitions, slot->import)
            ? (uintptr_t)slot->import->hook
            : native_lazy_thunk((native_lazy_slot){slot->import, slot->address, slot->target});
    if (entry)
        write_slot(slot, entry);
    else
        retry_at = agent_now() + LAZY_RETRY_NS;
}

/* A slot that leads anywhere else is bound to another implementation, or to another tool. */
static void patch_slot(slot_scan *scan, const import_slot *slot)
{
    (void)scan;
    if (is_spared(slot))
        return;
    if (slot->target == (uintptr_t)slot->import->real)
        write_slot(slot, (uintptr_t)slot->import->hook);
    else if (is_lazy(slot))
        patch_lazy_slot(slot);
    else if (is_unrelocated(slot) && !slot->is_weak && slot->type != RELOCATION_ADDRESS)
        has_work_left = true;
}

/* A variable that began as a function's address is the program's to change, so it does not count.
 */
static void count_if_taken(slot_scan *scan, const import_slot *slot)
{
    if (slot->type == RELOCATION_ADDRESS || is_unrelocated(slot) || is_spared(slot))
        return;
    if (slot->target == (uintptr_t)slot->import->real) {
        has_work_left = true; /* Given back by a tool, or bound by the loader over our hook. */
    } else if (slot->target != (uintptr_t)slot->import->hook &&
               !native_is_lazy_thunk(slot->target) && !lies_in(slot->object, slot->target) &&
               !native_definitions_hold(slot->definitions, slot->target) &&
               !slot->definitions->has_more) {
        scan->taken++;
        scan->other_hook = slot->target;
    }
}

/* The loader writes to slots with no lock that a sanitizer could see. */
__attribute__((no_sanitize("thread"))) static uintptr_t read_slot(const void *address)
{
    return *(const volatile uintptr_t *)address;
}

static void scan_relocations(slot_scan *scan, const loaded_object *object, int64_t address_tag,
                             int64_t size_tag)
{
    const struct dl_phdr_info *info = object->info;
    const Elf64_Sym *symbols = (void *)native_dynamic_address(info, DT_SYMTAB);
    const char *strings = (void *)native_dynamic_address(info, DT_STRTAB);
    const Elf64_Rela *relocations = (void *)native_dynamic_address(info, address_tag);
    size_t count = native_dynamic_value(info, size_tag) / sizeof *relocations;
    size_t first = address_tag == DT_RELA ? native_dynamic_value(info, DT_RELACOUNT) : 0;
    for (size_t at = first; symbols && strings && relocations && at < count; at++) {
        uint64_t type = ELF64_R_TYPE(relocations[at].r_info);
        if ((type != RELOCATION_JUMP_SLOT && type != RELOCATION_GLOBAL_DATA &&
             type != RELOCATION_ADDRESS) ||
            relocations[at].r_offset % sizeof(uintptr_t) != 0)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[at].r_info)];
        const char *name = strings + symbol->st_name;
        for (size_t index = 0; index < scan->count; index++) {
            const native_import *import = scan->imports[index];
            if (*name != *import->name || strcmp(name, import->name) != 0)
                continue;
            void *address = (void *)(info->dlpi_addr + relocations[at].r_offset);
            scan->visit(scan, &(import_slot){object, address, read_slot(address), type,
                                             ELF64_ST_BIND(symbol->st_info) == STB_WEAK, import,
                                             &definitions[index]});
        }
    }
}

static int scan_object(struct dl_phdr_info *info, size_t size, void *scan)
{
    (void)size;
    if (!native_object_is_intact(info))
        return 0;
    loaded_object object = {.info = info};
    native_object_extent(info, 0, &object.begin, &object.end);
    if (lies_in(&object, (uintptr_t)hooks))
        return 0;
    for (size_t at = 0; at < info->dlpi_phnum; at++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[at];
        if (segment->p_type == PT_GNU_RELRO) {
            object.relro_begin = page_of(info->dlpi_addr + segment->p_vaddr);
            object.relro_end = page_of(info->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    scan_relocations(scan, &object, DT_JMPREL, DT_PLTRELSZ);
    scan_relocations(scan, &object, DT_RELA, DT_RELASZ);
    return 0;
}

static int add_definitions(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const slot_scan *scan = context;
    if (!native_object_is_intact(info))
        return 0;
    for (size_t index = 0; index < scan->count; index++)
        native_definitions_add(&definitions[index], info, scan->imports[index]->name);
    return 0;
}

/* Runs as the visitor of the first object, so that none comes or goes between its two walks. */
static int run_scan(struct dl_phdr_info *first, size_t size, void *context)
{
    (void)first;
    (void)size;
    slot_scan *scan = context;
    memset(definitions, 0, sizeof definitions);
    dl_iterate_phdr(add_definitions, scan);
    for (size_t index = 0; scan->imports == hooks && index < scan->count; index++)
        has_one_definition[index] = is_only_definition(&definitions[index], hooks[index]);
    dl_iterate_phdr(scan_object, scan);
    return 1;
}

/* Decides under the visitors' lock. A thread that finds nothing to do may at once call into a new
 * library, so another thread's patching must be over by then. */
static int patch_if_needed(struct dl_phdr_info *first, size_t size, void *context)
{
    (void)context;
    static unsigned long long patched_adds;
    bool is_due = retry_at && agent_now() >= retry_at;
    if (!atomic_exchange(&has_work_left, false) && !is_due && first->dlpi_adds == patched_adds)
        return 1;
    patched_adds = first->dlpi_adds;
    retry_at = 0;
    return run_scan(first, size,
                    &(slot_scan){.imports = hooks, .count = hook_count, .visit = patch_slot});
}

void native_imports_refresh(void)
{
    int saved_errno = errno;
    native_libraries_refresh();
    native_objects_visit(patch_if_needed, NULL);
    errno = saved_errno;
}

static int count_adds(struct dl_phdr_info *object, size_t size, void *adds)
{
    (void)size;
    *(unsigned long long *)adds = object->dlpi_adds;
    return 1;
}

/* dladdr takes the lock that dlopen holds. So this is only for callers that take it anyway: the
 * constructor that dlopen runs may be waiting for them. */
static void wait_for_loader(void)
{
    int saved_errno = errno;
    unsigned long long adds = 0;
    if (native_objects_visit(count_adds, &adds) && adds != settled_adds) {
        dladdr(NULL, &(Dl_info){0});
        settled_adds = adds;
    }
    errno = saved_errno;
}

void native_imports_hook(native_import *imports, size_t count)
{
    for (size_t at = 0; at < count && hook_count < MAX_HOOKS; at++) {
        if (imports[at].real)
            continue;
        imports[at].real = (native_function)native_global_definition(imports[at].name);
        if (imports[at].real) {
            hooks[hook_count] = &imports[at];
            hook_count++;
        }
    }
    wait_for_loader();
    has_work_left = true;
    native_imports_refresh();
}

size_t native_imports_taken(const native_import *imports, size_t count, uintptr_t *other_hook)
{
    const native_import *list[MAX_HOOKS];
    slot_scan scan = {.imports = list, .visit = count_if_taken};
    for (; scan.count < JFR_MIN(count, (size_t)MAX_HOOKS); scan.count++)
        list[scan.count] = &imports[scan.count];
    native_objects_visit(run_scan, &scan);
    *other_hook = scan.other_hook;
    return scan.taken;
}

static size_t index_for_dlsym(const char *name)
{
    for (size_t index = 0, count = hook_count; name && index < count; index++) {
        if (hooks[index]->is_given_by_dlsym && strcmp(name, hooks[index]->name) == 0)
            return index;
    }
    return MAX_HOOKS;
}

static void *look_up_hook(void *library, const char *name)
{
    const native_import *import = hooks[index_for_dlsym(name)];
    void *found = dlsym(library, name);
    return found == (void *)import->real ? (void *)import->hook : found;
}

native_function native_imports_before_dlsym(void *library, const char *name)
{
    wait_for_loader();
    native_imports_refresh();
    /* RTLD_NEXT and RTLD_DEFAULT search from their caller, which look_up_hook would become. */
    size_t index = index_for_dlsym(name);
    if (index == MAX_HOOKS || library == RTLD_NEXT ||
        (library == RTLD_DEFAULT && !has_one_definition[index]))
        return NULL;
    return (native_function)look_up_hook;
}

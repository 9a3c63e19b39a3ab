#include "agent/native/libraries.h"

#include "agent/native/elf_symbols.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    _Atomic uint32_t count;
    _Atomic uint16_t slots[NATIVE_MAX_LIBRARIES]; /* By address. */
} library_index;

static native_library libraries[NATIVE_MAX_LIBRARIES];

/* One is searched while the other is rebuilt. A search that is overtaken twice just misses. */
static library_index indexes[2];
static _Atomic unsigned current_index;

/* These belong to whoever holds the lock. */
static pthread_mutex_t visit_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_loaded[NATIVE_MAX_LIBRARIES];
static uint32_t last_serial;
static unsigned long long seen_changes;

/* The timeout undoes a deadlock with a thread that holds the loader's lock and comes here. */
static bool lock_visits(void)
{
    if (pthread_mutex_trylock(&visit_lock) == 0)
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(&visit_lock, &deadline) == 0;
}

static _Thread_local bool locked_for_fork __attribute__((tls_model("initial-exec")));

/* A child would inherit the loader's lock, held by a thread that it does not have. */
static void before_fork(void)
{
    locked_for_fork = lock_visits();
}

static void after_fork_in_parent(void)
{
    if (locked_for_fork)
        pthread_mutex_unlock(&visit_lock);
}

static void after_fork_in_child(void)
{
    visit_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool begin_visit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return lock_visits();
}

bool native_objects_visit(native_visitor visitor, void *context)
{
    if (!begin_visit())
        return false;
    dl_iterate_phdr(visitor, context);
    pthread_mutex_unlock(&visit_lock);
    return true;
}

void native_object_extent(const struct dl_phdr_info *object, unsigned flags, uintptr_t *begin,
                          uintptr_t *end)
{
    *begin = UINTPTR_MAX;
    *end = 0;
    for (size_t at = 0; at < object->dlpi_phnum; at++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[at];
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags) {
            *begin = JFR_MIN(*begin, object->dlpi_addr + segment->p_vaddr);
            *end = JFR_MAX(*end, object->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
}

uintptr_t native_dynamic_value(const struct dl_phdr_info *object, int64_t tag)
{
    for (size_t at = 0; at < object->dlpi_phnum; at++) {
        if (object->dlpi_phdr[at].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (void *)(object->dlpi_addr + object->dlpi_phdr[at].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
        }
    }
    return 0;
}

uintptr_t native_dynamic_address(const struct dl_phdr_info *object, int64_t tag)
{
    /* glibc relocates the section, except where it is read-only, as in the vDSO. */
    uintptr_t value = native_dynamic_value(object, tag);
    return value && value < object->dlpi_addr ? value + object->dlpi_addr : value;
}

/* The kernel compares the word, and moves no waiter. */
static bool is_readable(uintptr_t address)
{
    return syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, address, 0) >= 0 ||
           errno != EFAULT;
}

bool native_object_is_intact(const struct dl_phdr_info *object)
{
    if (!is_readable((uintptr_t)object->dlpi_phdr))
        return false;
    for (size_t at = 0; at < object->dlpi_phnum; at++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[at];
        /* The loader has turned the offsets in a writable dynamic section into addresses. */
        if (segment->p_type == PT_DYNAMIC)
            return is_readable(object->dlpi_addr + segment->p_vaddr) &&
                   (!(segment->p_flags & PF_W) ||
                    native_dynamic_value(object, DT_STRTAB) >= object->dlpi_addr);
    }
    return true;
}

static void describe_segment(native_library *library, const Elf64_Phdr *segment)
{
    uintptr_t address = library->bias + segment->p_vaddr;
    if (address < library->begin || address + segment->p_memsz > library->end)
        return;
    if (segment->p_type == PT_GNU_EH_FRAME)
        library->eh_frame_header = address - library->begin;
    if (segment->p_type != PT_NOTE)
        return;
    elf_bytes id = elf_build_id((elf_bytes){(const uint8_t *)address, segment->p_memsz});
    if (id.size && id.size <= sizeof library->build_id) {
        memcpy(library->build_id, id.data, id.size);
        library->build_id_size = id.size;
    }
}

static void describe(native_library *library, const struct dl_phdr_info *object)
{
    memset(library, 0, sizeof *library);
    library->bias = object->dlpi_addr;
    native_object_extent(object, 0, &library->begin, &library->end);
    native_object_extent(object, PF_X, &library->code_begin, &library->code_end);
    for (size_t at = 0; at < object->dlpi_phnum; at++)
        describe_segment(library, &object->dlpi_phdr[at]);
    if (object->dlpi_name && *object->dlpi_name)
        snprintf(library->path, sizeof library->path, "%s", object->dlpi_name);
    else if (readlink("/proc/self/exe", library->path, sizeof library->path - 1) < 0)
        strcpy(library->path, "program");
}

static uint32_t slot_for(native_library *described)
{
    const native_library *known = native_library_at(described->code_begin);
    if (known) {
        described->serial = known->serial;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): describe zeroes the padding. */
        if (memcmp(known, described, sizeof *known) == 0)
            return known->serial % NATIVE_MAX_LIBRARIES;
    }
    for (size_t tried = 0; tried < NATIVE_MAX_LIBRARIES; tried++) {
        uint32_t slot = ++last_serial % NATIVE_MAX_LIBRARIES;
        if (!is_loaded[slot]) {
            described->serial = last_serial;
            memcpy(&libraries[slot], described, sizeof *described);
            is_loaded[slot] = true;
            return slot;
        }
    }
    return UINT32_MAX;
}

static int add_to_index(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    library_index *index = context;
    if (!native_object_is_intact(object))
        return 0;
    native_library described;
    describe(&described, object);
    uint32_t slot = described.code_end ? slot_for(&described) : UINT32_MAX;
    if (slot == UINT32_MAX || index->count == NATIVE_MAX_LIBRARIES)
        return 0;
    uint32_t at = index->count++;
    for (; at > 0 && libraries[index->slots[at - 1]].begin > described.begin; at--)
        index->slots[at] = index->slots[at - 1];
    index->slots[at] = (uint16_t)slot;
    return 0;
}

static void rebuild_index(void)
{
    library_index *index = &indexes[!current_index];
    index->count = 0;
    dl_iterate_phdr(add_to_index, index);
    current_index = !current_index;
    memset(is_loaded, 0, sizeof is_loaded);
    for (uint32_t at = 0; at < index->count; at++)
        is_loaded[index->slots[at]] = true;
}

static int count_changes(struct dl_phdr_info *object, size_t size, void *changes)
{
    (void)size;
    *(unsigned long long *)changes = object->dlpi_adds + object->dlpi_subs;
    return 1;
}

bool native_libraries_refresh(void)
{
    if (!begin_visit())
        return false;
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    bool changed = changes != seen_changes;
    seen_changes = changes;
    if (changed)
        rebuild_index();
    pthread_mutex_unlock(&visit_lock);
    return changed;
}

const native_library *native_library_at(uintptr_t pc)
{
    const library_index *index = &indexes[current_index];
    uint32_t low = 0, high = index->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const native_library *library = &libraries[index->slots[middle]];
        if (pc < library->code_begin)
            high = middle;
        else if (pc >= library->code_end)
            low = middle + 1;
        else
            return library;
    }
    return NULL;
}

const native_library *native_library_with_serial(uint32_t serial)
{
    const native_library *library = &libraries[serial % NATIVE_MAX_LIBRARIES];
    return serial && library->serial == serial ? library : NULL;
}

#include "agent/hotspot/native_method.h"

#include "agent/hotspot/vm_structs.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* The way leads through the class, since a jmethodID is no pointer from JDK 26 on (JDK-8268406).
 * The id of a static field is one, to a JNIid. */
jfr_status native_method_binding(const agent_jvm *jvm, jfieldID static_field, jmethodID method,
                                 void *const volatile **binding, jfr_error *err)
{
    vm_structs tables;
    JFR_TRY(vm_structs_open(&tables, jvm->library, err));
    uintptr_t holder_at = vm_require_offset(&tables, "JNIid::_holder");
    uintptr_t methods_at = vm_require_offset(&tables, "InstanceKlass::_methods");
    uintptr_t ids_at = vm_require_offset(&tables, "InstanceKlass::_methods_jmethod_ids");
    uintptr_t length_at = vm_require_offset(&tables, "Array<int>::_length");
    uintptr_t items_at = vm_require_offset(&tables, "Array<Method*>::_data");
    uintptr_t constant_part_at = vm_require_offset(&tables, "Method::_constMethod");
    vm_field number_field = vm_require_number(&tables, "ConstMethod::_method_idnum");
    uintptr_t method_size = vm_require_size(&tables, "Method");
    if (*tables.missing)
        return jfr_fail(err, JFR_UNSUPPORTED, "it does not describe %s", tables.missing);

    uintptr_t holder = peek((uintptr_t)static_field + holder_at);
    uintptr_t methods = peek(holder + methods_at);
    uintptr_t ids = peek(holder + ids_at); /* Their count, and then each by its method's number. */
    for (uint32_t at = 0; ids && at < peek32(methods + length_at); at++) {
        uintptr_t candidate = peek_slot(methods + items_at, at);
        uintptr_t number = vm_unsigned(peek(candidate + constant_part_at), number_field);
        if (number < peek(ids) && peek_slot(ids, (intptr_t)number + 1) == (uintptr_t)method) {
            /* A native method has two more words after its Method, and this is the first. */
            *binding = (void *const volatile *)(candidate + method_size);
            return JFR_OK;
        }
    }
    return jfr_fail(err, JFR_UNSUPPORTED, "its class does not list the method");
}

typedef struct {
    const struct link_map *library;
    const char *name, *descriptor;
    void *bound, *function;
} table_search;

static bool is_mapped(const struct dl_phdr_info *library, uintptr_t address, size_t size,
                      unsigned flags)
{
    for (size_t at = 0; at < library->dlpi_phnum; at++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[at];
        uintptr_t offset = address - library->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) && offset < segment->p_memsz)
            return size <= segment->p_memsz - offset;
    }
    return false;
}

static bool is_text(const struct dl_phdr_info *library, uintptr_t address, const char *text)
{
    return is_mapped(library, address, strlen(text) + 1, PF_R) && peek_starts_with(address, text) &&
           !peek8(address + strlen(text));
}

/* The JVM registers its natives from static arrays of JNINativeMethod, which have no symbol in a
 * stripped library. They hold pointers, so they lie in a writable segment. */
static int search_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    table_search *search = context;
    if (!is_mapped(library, (uintptr_t)search->library->l_ld, 1, PF_R))
        return 0;
    if (is_mapped(library, (uintptr_t)search->bound, 1, PF_X)) {
        search->function = search->bound;
        return 1;
    }
    for (size_t at = 0; at < library->dlpi_phnum; at++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[at];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t begin = library->dlpi_addr + segment->p_vaddr, end = begin + segment->p_memsz;
        for (uintptr_t row = begin + -begin % sizeof(void *); row + sizeof(JNINativeMethod) <= end;
             row += sizeof(void *)) {
            uintptr_t function = peek(row + offsetof(JNINativeMethod, fnPtr));
            if (is_text(library, peek(row + offsetof(JNINativeMethod, name)), search->name) &&
                is_text(library, peek(row + offsetof(JNINativeMethod, signature)),
                        search->descriptor) &&
                is_mapped(library, function, 1, PF_X)) {
                search->function = (void *)function;
                return 1;
            }
        }
    }
    return 1;
}

void *native_method_original(const agent_jvm *jvm, const char *name, const char *descriptor,
                             void *bound)
{
    table_search search = {.name = name, .descriptor = descriptor, .bound = bound};
    if (jvm->library && dlinfo(jvm->library, RTLD_DI_LINKMAP, &search.library) == 0)
        dl_iterate_phdr(search_library, &search);
    return search.function;
}

#include "agent/native/symbols.h"

#include "agent/native/elf_symbols.h"
#include "agent/native/libraries.h"
#include "agent/os/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1 /* Or libiberty declares one of its own. */
#include <libiberty/demangle.h>

#define DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    uint32_t serial;
    elf_symbols table;
} library_symbols;

static library_symbols loaded[NATIVE_MAX_LIBRARIES];

static void unmap_file(elf_bytes file)
{
    if (file.data)
        munmap((void *)file.data, file.size);
}

typedef struct {
    agent_descriptor descriptor;
    elf_bytes copy;
} file_copy;

static bool copy_part(elf_bytes part, void *context)
{
    const file_copy *file = context;
    uint8_t *to = (uint8_t *)part.data, *end = to + part.size;
    uint8_t *page = to - (uintptr_t)to % (uintptr_t)getpagesize();
    if (mprotect(page, (size_t)(end - page), PROT_READ | PROT_WRITE) != 0)
        return false;
    for (ssize_t size; to < end; to += size) {
        size = pread(agent_descriptor_fd(file->descriptor), to, (size_t)(end - to),
                     to - file->copy.data);
        if (size <= 0)
            return false;
    }
    return true;
}

/* A mapping of the file itself would fault if someone truncated it. This one is anonymous, and
 * holds only the parts that name functions, each at its offset. */
static elf_bytes map_file(const char *path)
{
    file_copy file = {.descriptor = agent_descriptor_open(path, O_RDONLY | O_NONBLOCK)};
    if (file.descriptor < 0)
        return (elf_bytes){0};
    struct stat status;
    void *data = MAP_FAILED;
    if (fstat(agent_descriptor_fd(file.descriptor), &status) == 0 && S_ISREG(status.st_mode))
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data != MAP_FAILED)
        file.copy = (elf_bytes){data, (size_t)status.st_size};
    if (!elf_load_parts(file.copy, copy_part, &file)) {
        unmap_file(file.copy);
        file.copy = (elf_bytes){0};
    }
    agent_descriptor_close(file.descriptor);
    return file.copy;
}

/* After an upgrade the path leads to another build, whose names would all be wrong. */
static elf_bytes map_if_same_build(const char *path, const native_library *library)
{
    elf_bytes file = map_file(path);
    elf_bytes id = elf_build_id(elf_section_named(file, ".note.gnu.build-id"));
    if (id.size == library->build_id_size &&
        (id.size == 0 || memcmp(id.data, library->build_id, id.size) == 0))
        return file;
    unmap_file(file);
    return (elf_bytes){0};
}

static bool add_debug_file(elf_symbols *table, const native_library *library, const char *format,
                           ...) JFR_PRINTF(3, 4);

static bool add_debug_file(elf_symbols *table, const native_library *library, const char *format,
                           ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    elf_bytes file = map_if_same_build(path, library);
    bool found = elf_symbols_add_file(table, file);
    unmap_file(file);
    return found;
}

static bool add_by_build_id(elf_symbols *table, const native_library *library)
{
    char hex[2 * NATIVE_MAX_BUILD_ID_BYTES + 1] = "";
    for (size_t at = 0; at < library->build_id_size; at++)
        snprintf(hex + 2 * at, 3, "%02x", library->build_id[at]);
    return *hex &&
           add_debug_file(table, library, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool add_by_debug_link(elf_symbols *table, const native_library *library, elf_bytes file)
{
    elf_bytes link = elf_section_named(file, ".gnu_debuglink");
    if (!link.size || !memchr(link.data, 0, link.size))
        return false;
    const char *path = library->path, *name = (const char *)link.data;
    int folder = (int)(file_name(path) - path);
    return add_debug_file(table, library, "%.*s%s", folder, path, name) ||
           add_debug_file(table, library, "%.*s.debug/%s", folder, path, name) ||
           add_debug_file(table, library, DEBUG_FOLDER "%.*s%s", folder, path, name);
}

typedef struct {
    const native_library *library;
    elf_symbols *table;
} memory_search;

static size_t count_dynamic_symbols(const struct dl_phdr_info *object)
{
    const uint32_t *classic = (void *)native_dynamic_address(object, DT_HASH);
    const uint32_t *gnu = (void *)native_dynamic_address(object, DT_GNU_HASH);
    if (classic || !gnu)
        return classic ? classic[1] : 0;
    uint32_t bucket_count = gnu[0], first_hashed = gnu[1], last = 0;
    const uint32_t *buckets = gnu + 4 + 2 * (size_t)gnu[2], *chains = buckets + bucket_count;
    for (uint32_t at = 0; at < bucket_count; at++)
        last = JFR_MAX(last, buckets[at]);
    if (last < first_hashed)
        return 0;
    while (!(chains[last - first_hashed] & 1))
        last++;
    return last + 1;
}

/* For the vDSO, and for a library whose file is gone, as one unpacked from a JAR often is. */
static int add_from_memory(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const memory_search *search = context;
    if (!native_object_is_intact(object))
        return 0;
    uintptr_t begin, end;
    native_object_extent(object, 0, &begin, &end);
    if (begin != search->library->begin || end != search->library->end)
        return 0;
    elf_bytes symbols = {(void *)native_dynamic_address(object, DT_SYMTAB),
                         count_dynamic_symbols(object) * sizeof(Elf64_Sym)};
    elf_bytes strings = {(void *)native_dynamic_address(object, DT_STRTAB),
                         native_dynamic_value(object, DT_STRSZ)};
    if (strings.data)
        elf_symbols_add_table(search->table, symbols, strings);
    return 1;
}

static void load_symbols(elf_symbols *table, const native_library *library)
{
    bool is_vdso = library->begin == getauxval(AT_SYSINFO_EHDR);
    elf_bytes file = is_vdso ? (elf_bytes){0} : map_if_same_build(library->path, library);
    if (!elf_symbols_add_file(table, file) && !add_by_build_id(table, library) &&
        !add_by_debug_link(table, library, file) && table->symbols.count == 0 &&
        native_library_at(library->code_begin) == library)
        native_objects_visit(add_from_memory, &(memory_search){library, table});
    unmap_file(file);
    elf_symbols_sort(table);
}

/* A program that keeps loading and unloading must not pile up their tables. */
static void forget_unloaded(void)
{
    for (size_t slot = 0; slot < NATIVE_MAX_LIBRARIES; slot++) {
        const native_library *library = native_library_with_serial(loaded[slot].serial);
        if (loaded[slot].serial &&
            (!library || native_library_at(library->code_begin) != library)) {
            elf_symbols_free(&loaded[slot].table);
            loaded[slot].serial = 0;
        }
    }
}

static void append_piece(const char *piece, size_t size, void *text)
{
    jfr_buffer_put(text, piece, size);
}

bool native_demangle(const char *symbol, jfr_buffer *text)
{
    if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
        return false;
    char mangled[4096];
    const char *suffix = symbol + strcspn(symbol, "@");
    snprintf(mangled, sizeof mangled, "%.*s", (int)(suffix - symbol), symbol);
    /* The callback forms, because the others end the process when memory runs out. */
    text->size = 0;
    if (!rust_demangle_callback(mangled, DMGL_NO_OPTS, append_piece, text)) {
        text->size = 0;
        if (!cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, append_piece, text))
            return false;
    }
    jfr_buffer_put_text(text, suffix);
    return !text->failed;
}

native_name native_name_of(uint32_t library_serial, uint64_t offset, jfr_buffer *text)
{
    const native_library *library = native_library_with_serial(library_serial);
    if (!library)
        return (native_name){"", "[unknown]", false};
    library_symbols *symbols = &loaded[library_serial % NATIVE_MAX_LIBRARIES];
    if (symbols->serial != library_serial) {
        forget_unloaded();
        symbols->serial = library_serial;
        load_symbols(&symbols->table, library);
    }
    const char *name = file_name(library->path);
    const char *symbol = elf_symbols_find(&symbols->table, library->begin + offset - library->bias);
    if (!symbol)
        return (native_name){"", name, false};
    if (native_demangle(symbol, text))
        return (native_name){name, jfr_buffer_text(text), true};
    return (native_name){name, symbol, false};
}

void native_symbols_abandon(void)
{
    memset(loaded, 0, sizeof loaded);
}

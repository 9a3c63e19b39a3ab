/* The program and its shared libraries, in a table that signal handlers can search. */
#ifndef JFRKIT_AGENT_NATIVE_LIBRARIES_H
#define JFRKIT_AGENT_NATIVE_LIBRARIES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    NATIVE_MAX_LIBRARIES = 4096,
    NATIVE_MAX_BUILD_ID_BYTES = 32,
};

typedef struct {
    uint32_t serial; /* Never 0 and never used again. Modulo NATIVE_MAX_LIBRARIES, its slot. */
    uintptr_t begin, end;
    uintptr_t code_begin, code_end;
    uintptr_t bias;         /* Address in memory less address in the file. */
    size_t eh_frame_header; /* From begin; 0 if there is none. */
    uint8_t build_id[NATIVE_MAX_BUILD_ID_BYTES];
    size_t build_id_size;
    char path[512];
} native_library;

/* Catches up with the dynamic loader. True if anything has changed. It does not allocate. */
bool native_libraries_refresh(void);

/* The library whose code held this address at the last refresh, or NULL. Signal-safe. */
const native_library *native_library_at(uintptr_t pc);

/* Also one that has been unloaded, until its slot is needed. */
const native_library *native_library_with_serial(uint32_t serial);

/* The extent of an object's segments that have all these flags. */
void native_object_extent(const struct dl_phdr_info *object, unsigned flags, uintptr_t *begin,
                          uintptr_t *end);

/* dl_iterate_phdr, which keeps each object mapped while it is visited, made safe against fork.
 * False if another visitor was in the way for too long. */
typedef int (*native_visitor)(struct dl_phdr_info *object, size_t size, void *context);
bool native_objects_visit(native_visitor visitor, void *context);

/* False if its file was cut short or written over, which takes even its relocated pages away.
 * Reading such an object would crash a program that may never use it again. */
bool native_object_is_intact(const struct dl_phdr_info *object);

/* A value of a loaded object's dynamic section, or 0. */
uintptr_t native_dynamic_value(const struct dl_phdr_info *object, int64_t tag);
uintptr_t native_dynamic_address(const struct dl_phdr_info *object, int64_t tag);

#endif

/* What HotSpot's Method structures say. All of it is guarded work. */
#ifndef JFRKIT_AGENT_HOTSPOT_METHODS_H
#define JFRKIT_AGENT_HOTSPOT_METHODS_H

#include "agent/hotspot/hotspot.h"

typedef struct {
    uintptr_t bytes; /* Modified UTF-8. */
    size_t size;
} vm_symbol;

typedef struct {
    vm_symbol class_name, name, descriptor;
} method_names;

method_names method_names_of(const hotspot *vm, uintptr_t method);

#define CONTINUATION_CLASS "jdk/internal/vm/Continuation"

bool method_is(const hotspot *vm, uintptr_t method, const char *class_name, const char *name);

/* -1 if the pointer is not into this method's code. */
int32_t method_bci(const hotspot *vm, uintptr_t method, uintptr_t bytecode_pointer);

/* 0 if it is unknown. */
int32_t method_line(const hotspot *vm, uintptr_t method, int32_t bci);

bool method_is_native(const hotspot *vm, uintptr_t method);

/* Tells a method from one that takes its place in memory after its class is unloaded. */
uint64_t method_fingerprint(const hotspot *vm, uintptr_t method);

/* NULL unless the JVM has made one already. */
jmethodID method_id(const hotspot *vm, uintptr_t method);

/* The same as a mere number. It may be that of a later version of the method. */
uintptr_t method_listed_id(const hotspot *vm, uintptr_t method);

#endif

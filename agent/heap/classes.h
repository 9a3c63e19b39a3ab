/* The loaded classes, and what a heap walk must know of each before the pause. Nothing here loads
 * or initialises a class, since the heap may be full. For the recording thread. */
#ifndef JFRKIT_AGENT_HEAP_CLASSES_H
#define JFRKIT_AGENT_HEAP_CLASSES_H

#include "agent/hotspot/jvm.h"

typedef struct {
    /* The numbers of the two fields of a Reference that hold nothing strongly; otherwise -1. */
    int32_t referent, discovered;
    bool is_opaque;    /* A Reference whose field numbers are unknown. */
    bool is_leaf;      /* Its objects refer to nothing. */
    bool is_cleanup;   /* A phantom or final reference, as in the lists of cleaners. */
    bool is_permanent; /* Its loader is built in, so it is never unloaded. */
    bool is_direct_buffer, is_thread_local, is_thread_local_entry;
} heap_class_facts;

typedef struct {
    jclass *items; /* Local references. */
    heap_class_facts *facts;
    jint count;
    jclass direct_buffer; /* NULL unless it is initialised. */
} heap_classes;

/* heap_classes_free is due after a failure too. */
bool heap_classes_list(heap_classes *classes, jvmtiEnv *jvmti, JNIEnv *jni);
void heap_classes_free(heap_classes *classes, jvmtiEnv *jvmti);

/* The boot loader's class with this signature, as a local reference, if it is initialised. */
jclass heap_find_initialised_class(jvmtiEnv *jvmti, JNIEnv *jni, const char *signature);

#endif

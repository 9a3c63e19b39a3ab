/* Copies of the names of classes and methods, which outlast their unloading. Any Java thread may
 * ask for one. Each comes with a reference, or is NULL when there is no memory or no JVM. */
#ifndef JFRKIT_AGENT_RECORDING_NAMES_H
#define JFRKIT_AGENT_RECORDING_NAMES_H

#include "agent/recording/recording.h"
#include "agent/recording/table.h"

typedef struct {
    agent_entry entry;
    jweak first; /* The class that had this name first. May be NULL. */
    char name[]; /* "java/lang/String", or "[I". */
} agent_class;

typedef struct {
    uint16_t bci, line; /* A class file has no more bits for them. */
} agent_line;

typedef struct {
    agent_entry entry;
    const char *class_name, *name, *descriptor;
    const char *loader_class, *loader_name; /* The first is empty for the boot loader. */
    int32_t modifiers;
    uint32_t line_count;
    agent_line lines[];
} agent_method;

bool agent_classes_init(agent_table *classes, size_t max_bytes);

agent_class *agent_class_of(agent_recording *recording, JNIEnv *jni, jclass type);
agent_method *agent_method_of(agent_recording *recording, JNIEnv *jni, jmethodID method);

/* 0 if unknown. */
int32_t agent_method_line(const agent_method *method, int32_t bci);

#endif

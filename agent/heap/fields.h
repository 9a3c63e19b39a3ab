/* The numbers by which FollowReferences tells of fields. For the recording thread. */
#ifndef JFRKIT_AGENT_HEAP_FIELDS_H
#define JFRKIT_AGENT_HEAP_FIELDS_H

#include "agent/hotspot/jvm.h"

/* The number of the first field of java.lang.Object, had it any, in this class: after those of all
 * its interfaces. -1 on failure. */
int32_t heap_first_field_number(jvmtiEnv *jvmti, JNIEnv *jni, jclass type);

/* The name, for agent_jvmti_free, of the field with this number in an object or among the statics
 * of this class; NULL if there is none. */
char *heap_field_name(jvmtiEnv *jvmti, JNIEnv *jni, jclass type, int32_t number, jint *modifiers);

/* The place of a field among those that a class declares, or -1. */
int32_t heap_field_position(jvmtiEnv *jvmti, jclass type, const char *name);

#endif

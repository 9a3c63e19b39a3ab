/* Which C functions stand behind a native method of the JVM. JNI can set that but not tell it, so
 * these read HotSpot's memory. They change nothing, and so leave other agents' hooks alone. */
#ifndef JFRKIT_AGENT_HOTSPOT_NATIVE_METHOD_H
#define JFRKIT_AGENT_HOTSPOT_NATIVE_METHOD_H

#include "agent/hotspot/jvm.h"

/* Where the JVM keeps the function that the method is bound to, until its class is redefined.
 * static_field is any that the same class declares. */
jfr_status native_method_binding(const agent_jvm *jvm, jfieldID static_field, jmethodID method,
                                 void *const volatile **binding, jfr_error *err);

/* The function that libjvm.so itself registers under this name, or NULL. `bound` is the method's
 * present function, which saves a search unless it is another agent's. */
void *native_method_original(const agent_jvm *jvm, const char *name, const char *descriptor,
                             void *bound);

#endif

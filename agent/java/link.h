/* Joins each copy of the class jfrkit.Agent, in whatever loader, to this library.
 *
 * The JVM finds the native methods by name in an agent that it has loaded. That leaves a class that
 * looked before the agent came, and an agent from LD_PRELOAD. So a recording binds the methods of
 * every such class that is or gets loaded, and tells those that have looked already. */
#ifndef JFRKIT_AGENT_JAVA_LINK_H
#define JFRKIT_AGENT_JAVA_LINK_H

#include <jni.h>

/* Before any recording. */
void java_link_set_natives(const JNINativeMethod *methods, jint count);

#endif

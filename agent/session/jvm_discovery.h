/* How the JVM becomes known: it loads the agent, or the agent finds it. */
#ifndef JFRKIT_AGENT_SESSION_JVM_DISCOVERY_H
#define JFRKIT_AGENT_SESSION_JVM_DISCOVERY_H

#include "agent/hotspot/jvm.h"

/* Takes a JVMTI environment and listens to it, from Agent_OnLoad on. Again, it does nothing. */
jfr_status agent_jvm_connect(JavaVM *vm, jfr_error *err);

/* Connects if need be, and makes agent_jvm_get give the JVM. From one of its threads. Waits for
 * a JVM that is still starting. */
jfr_status agent_jvm_adopt(JavaVM *vm, jfr_error *err);

void agent_jvm_forked(void);

/* A JVM that has not loaded the agent and has finished starting, or NULL. */
JavaVM *agent_jvm_discover(void);

/* What agent_jvm_connect listens with: fill it in before. */
jvmtiEventCallbacks *agent_jvm_callbacks(void);

#endif

/* A tiny class of the boot loader, which calls back into C from known Java frames:
 *
 *     static void outer(long task) { inner(task); }
 *     static void inner(long task) { call(task); }
 *     static native void call(long task);
 */
#ifndef JFRKIT_AGENT_HOTSPOT_PROBE_CLASS_H
#define JFRKIT_AGENT_HOTSPOT_PROBE_CLASS_H

#include "base/error.h"

#include <jni.h>

enum {
    PROBE_FRAMES = 3,
    /* That of outer's call. Far from its first, so that the line table needs long numbers. */
    PROBE_OUTER_LINE = 30000,
};

/* work may be NULL. For one thread at a time. */
jfr_status probe_class_call(JNIEnv *jni, void (*work)(JNIEnv *jni, void *context), void *context,
                            jfr_error *err);

#endif

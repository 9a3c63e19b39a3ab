/* A jdk.jfr.Recording, through JNI. For one attached thread; no exception is left pending. */
#ifndef JFRKIT_AGENT_HOTSPOT_JDK_RECORDER_H
#define JFRKIT_AGENT_HOTSPOT_JDK_RECORDER_H

#include "base/error.h"

#include <jni.h>

typedef struct {
    jobject object;
    int64_t time, ticks, ticks_per_second; /* The JDK's clock showed `ticks` at this agent_now(). */
    uint64_t disabled_types[16];           /* The ids of those that this JDK has. */
    size_t disabled_count;
} jdk_recording;

/* `settings` is a name such as "profile", the path of a .jfc file, or "+Event+Event". The events in
 * `disabled`, which ends with NULL, stay off. When the recording stops, also at the JVM's exit, the
 * JDK writes what was not yet dumped to `last_path`. Close it also after a failure. */
jfr_status jdk_recording_start(jdk_recording *recording, JNIEnv *jni, const char *settings,
                               const char *const *disabled, const char *last_path, jfr_error *err);

/* Ends the JDK's chunk, writes the chunks since the last dump, and lets the JDK delete them. It
 * keeps the latest, so the next file begins with that one again. JFR_OK and no file if it has
 * stopped. */
jfr_status jdk_recording_dump(jdk_recording *recording, JNIEnv *jni, const char *path,
                              jfr_error *err);

jfr_status jdk_recording_stop(jdk_recording *recording, JNIEnv *jni, jfr_error *err);
void jdk_recording_close(jdk_recording *recording, JNIEnv *jni);

#endif

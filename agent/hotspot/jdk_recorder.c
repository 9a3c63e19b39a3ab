#include "agent/hotspot/jdk_recorder.h"

#include "agent/hotspot/jvm.h"
#include "agent/os/clock.h"
#include "base/macros.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define STRING "Ljava/lang/String;"
#define PATH "Ljava/nio/file/Path;"
#define CONFIGURATION "Ljdk/jfr/Configuration;"
#define SETTINGS_OF_EVENT "(" STRING ")Ljdk/jfr/EventSettings;"

/* An exception stays pending, and these helpers do nothing while one is, so that a sequence of
 * calls is checked once, by end_calls(). */

static bool has_failed(JNIEnv *jni)
{
    return (*jni)->ExceptionCheck(jni);
}

/* The method returns an object, a long, an int, a boolean or nothing. */
static jvalue call(JNIEnv *jni, jobject object, const char *name, const char *descriptor, ...)
{
    jvalue result = {0};
    if (has_failed(jni) || !object)
        return result;
    jclass type = (*jni)->GetObjectClass(jni, object);
    jmethodID method = (*jni)->GetMethodID(jni, type, name, descriptor);
    (*jni)->DeleteLocalRef(jni, type);
    if (!method)
        return result;
    va_list arguments;
    va_start(arguments, descriptor);
    char returned = strchr(descriptor, ')')[1];
    if (returned == 'V')
        (*jni)->CallVoidMethodV(jni, object, method, arguments);
    else if (returned == 'J')
        result.j = (*jni)->CallLongMethodV(jni, object, method, arguments);
    else if (returned == 'I')
        result.i = (*jni)->CallIntMethodV(jni, object, method, arguments);
    else if (returned == 'Z')
        result.z = (*jni)->CallBooleanMethodV(jni, object, method, arguments);
    else
        result.l = (*jni)->CallObjectMethodV(jni, object, method, arguments);
    va_end(arguments);
    return has_failed(jni) ? (jvalue){0} : result;
}

/* A constructor, or a static method that returns an object. */
static jobject make(JNIEnv *jni, const char *class_name, const char *name, const char *descriptor,
                    ...)
{
    jclass type = has_failed(jni) ? NULL : (*jni)->FindClass(jni, class_name);
    if (!type)
        return NULL;
    bool constructs = name[0] == '<';
    jmethodID method = constructs ? (*jni)->GetMethodID(jni, type, name, descriptor)
                                  : (*jni)->GetStaticMethodID(jni, type, name, descriptor);
    if (!method)
        return NULL;
    va_list arguments;
    va_start(arguments, descriptor);
    jobject made = constructs ? (*jni)->NewObjectV(jni, type, method, arguments)
                              : (*jni)->CallStaticObjectMethodV(jni, type, method, arguments);
    va_end(arguments);
    return has_failed(jni) ? NULL : made;
}

static jstring string_of(JNIEnv *jni, const char *text)
{
    return has_failed(jni) ? NULL : (*jni)->NewStringUTF(jni, text);
}

static jobject path_of(JNIEnv *jni, const char *path)
{
    jobject file = make(jni, "java/io/File", "<init>", "(" STRING ")V", string_of(jni, path));
    return call(jni, file, "toPath", "()" PATH).l;
}

static void begin_calls(JNIEnv *jni)
{
    (*jni)->PushLocalFrame(jni, 128);
}

static jfr_status end_calls(JNIEnv *jni, const char *what, jfr_error *err)
{
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    if (thrown) {
        (*jni)->ExceptionClear(jni);
        jstring text = call(jni, thrown, "toString", "()" STRING).l;
        const char *reason = text ? (*jni)->GetStringUTFChars(jni, text, NULL) : NULL;
        (void)jfr_fail(err, JFR_IO, "%s: %.*s", what, reason ? (int)strcspn(reason, "\n") : 0,
                       reason ? reason : "");
        if (reason)
            (*jni)->ReleaseStringUTFChars(jni, text, reason);
        (*jni)->ExceptionClear(jni);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return thrown ? JFR_IO : JFR_OK;
}

static void enable_each(JNIEnv *jni, jobject recording, const char *list)
{
    char *names = strdup(list), *rest = names;
    for (char *name; (name = strsep(&rest, "+")) && !has_failed(jni);) {
        if (!*name)
            continue;
        jstring text = string_of(jni, name);
        (*jni)->DeleteLocalRef(jni, call(jni, recording, "enable", SETTINGS_OF_EVENT, text).l);
        (*jni)->DeleteLocalRef(jni, text);
    }
    free(names);
}

static jobject new_recording(JNIEnv *jni, const char *settings)
{
    if (settings[0] == '+') {
        jobject recording = make(jni, "jdk/jfr/Recording", "<init>", "()V");
        enable_each(jni, recording, settings);
        return recording;
    }
    jobject configuration = strpbrk(settings, "./")
                                ? make(jni, "jdk/jfr/Configuration", "create",
                                       "(" PATH ")" CONFIGURATION, path_of(jni, settings))
                                : make(jni, "jdk/jfr/Configuration", "getConfiguration",
                                       "(" STRING ")" CONFIGURATION, string_of(jni, settings));
    return make(jni, "jdk/jfr/Recording", "<init>", "(" CONFIGURATION ")V", configuration);
}

static void disable_each(jdk_recording *recording, JNIEnv *jni, const char *const *names)
{
    jobject recorder =
        make(jni, "jdk/jfr/FlightRecorder", "getFlightRecorder", "()Ljdk/jfr/FlightRecorder;");
    jobject types = call(jni, recorder, "getEventTypes", "()Ljava/util/List;").l;
    for (jint at = call(jni, types, "size", "()I").i; at-- > 0 && !has_failed(jni);) {
        jobject type = call(jni, types, "get", "(I)Ljava/lang/Object;", at).l;
        jstring name = call(jni, type, "getName", "()" STRING).l;
        const char *text = name ? (*jni)->GetStringUTFChars(jni, name, NULL) : NULL;
        for (const char *const *wanted = names; text && *wanted; wanted++) {
            if (strcmp(text, *wanted) != 0 ||
                recording->disabled_count == JFR_COUNT_OF(recording->disabled_types))
                continue;
            call(jni, recording->object, "disable", SETTINGS_OF_EVENT, name);
            recording->disabled_types[recording->disabled_count++] =
                (uint64_t)call(jni, type, "getId", "()J").j;
        }
        if (text)
            (*jni)->ReleaseStringUTFChars(jni, name, text);
        (*jni)->DeleteLocalRef(jni, name);
        (*jni)->DeleteLocalRef(jni, type);
    }
}

/* A method of jdk.jfr.internal.JVM. Some became static in JDK 22. */
static jlong ask_recorder(JNIEnv *jni, const char *name)
{
    jclass type = has_failed(jni) ? NULL : (*jni)->FindClass(jni, "jdk/jfr/internal/JVM");
    if (!type)
        return 0;
    jmethodID method = (*jni)->GetStaticMethodID(jni, type, name, "()J");
    if (method)
        return (*jni)->CallStaticLongMethod(jni, type, method);
    (*jni)->ExceptionClear(jni);
    jobject instance = make(jni, "jdk/jfr/internal/JVM", "getJVM", "()Ljdk/jfr/internal/JVM;");
    return call(jni, instance, name, "()J").j;
}

/* Of several readings, the one that was interrupted least. */
static void read_clock(jdk_recording *recording, JNIEnv *jni)
{
    recording->ticks_per_second = ask_recorder(jni, "getTicksFrequency");
    int64_t shortest = INT64_MAX;
    for (int round = 0; round < 8; round++) {
        int64_t before = agent_now(), ticks = ask_recorder(jni, "counterTime"), after = agent_now();
        if (after - before < shortest) {
            shortest = after - before;
            recording->time = after;
            recording->ticks = ticks;
        }
    }
}

jfr_status jdk_recording_start(jdk_recording *recording, JNIEnv *jni, const char *settings,
                               const char *const *disabled, const char *last_path, jfr_error *err)
{
    if (!agent_find_class(jni, "jdk/jfr/Recording"))
        return jfr_fail(err, JFR_UNSUPPORTED, "this JVM has no flight recorder (module jdk.jfr)");
    begin_calls(jni);
    jobject object = new_recording(jni, settings);
    recording->object = object && !has_failed(jni) ? (*jni)->NewGlobalRef(jni, object) : NULL;
    JFR_TRY(end_calls(jni, "cannot make a recording with these settings", err));
    begin_calls(jni);
    object = recording->object;
    disable_each(recording, jni, disabled);
    call(jni, object, "setName", "(" STRING ")V", string_of(jni, "jfrkit"));
    call(jni, object, "setToDisk", "(Z)V", JNI_TRUE);
    call(jni, object, "setDestination", "(" PATH ")V", path_of(jni, last_path));
    call(jni, object, "start", "()V");
    read_clock(recording, jni);
    return end_calls(jni, "the JDK's recorder does not start", err);
}

static bool is_running(JNIEnv *jni, jobject recording)
{
    jobject state = call(jni, recording, "getState", "()Ljdk/jfr/RecordingState;").l;
    jstring name = call(jni, state, "name", "()" STRING).l;
    return call(jni, name, "equals", "(Ljava/lang/Object;)Z", string_of(jni, "RUNNING")).z;
}

/* Also while an exception is pending. */
static void close_recording(JNIEnv *jni, jobject recording)
{
    jthrowable pending = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    call(jni, recording, "close", "()V");
    (*jni)->ExceptionClear(jni);
    if (pending)
        (*jni)->Throw(jni, pending);
}

jfr_status jdk_recording_dump(jdk_recording *recording, JNIEnv *jni, const char *path,
                              jfr_error *err)
{
    jobject object = recording->object;
    begin_calls(jni);
    if (is_running(jni, object)) {
        /* A stopped copy costs one rotation, and leaves no gap. */
        jobject copy = call(jni, object, "copy", "(Z)Ljdk/jfr/Recording;", JNI_TRUE).l;
        call(jni, copy, "dump", "(" PATH ")V", path_of(jni, path));
        /* A lower bound drops the oldest chunks at once; those that ended since the copy stay. */
        jlong dumped_bytes = call(jni, copy, "getSize", "()J").j;
        jlong newer_bytes = call(jni, object, "getSize", "()J").j - dumped_bytes;
        call(jni, object, "setMaxSize", "(J)V", JFR_MAX(newer_bytes, (jlong)1));
        call(jni, object, "setMaxSize", "(J)V", (jlong)0);
        close_recording(jni, copy);
    }
    /* The JDK's shutdown hook may have stopped it meanwhile, and has then written the last file. */
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    if (thrown && is_running(jni, object))
        (*jni)->Throw(jni, thrown);
    return end_calls(jni, "cannot get the JDK's events", err);
}

jfr_status jdk_recording_stop(jdk_recording *recording, JNIEnv *jni, jfr_error *err)
{
    begin_calls(jni);
    call(jni, recording->object, "stop", "()Z");
    return end_calls(jni, "cannot get the JDK's events", err);
}

void jdk_recording_close(jdk_recording *recording, JNIEnv *jni)
{
    if (!recording->object)
        return;
    close_recording(jni, recording->object);
    (*jni)->DeleteGlobalRef(jni, recording->object);
    recording->object = NULL;
}

/* Another agent that wraps Unsafe.park, in each of the ways that programs/Parks.java asks for. It
 * must come first on the command line, to see the JVM's own function. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef void(JNICALL *park_function)(JNIEnv *, jobject, jboolean, jlong);

static jvmtiEnv *own_jvmti;
static jclass unsafe_class;
static jmethodID park_method;
static _Atomic park_function original, saved;
static _Thread_local int calls;

static void JNICALL hook(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    calls++;
    saved(jni, unsafe, is_absolute, time);
}

/* More functions than the agent has hooks. Each stores its number, or the compiler would merge
 * them. */
static atomic_int last_spare;
#define FOR_EACH_SPARE(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define DEFINE_SPARE(n)                                                                            \
    static void JNICALL spare_##n(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)   \
    {                                                                                              \
        last_spare = n;                                                                            \
        hook(jni, unsafe, is_absolute, time);                                                      \
    }
#define LIST_SPARE(n) spare_##n,

FOR_EACH_SPARE(DEFINE_SPARE)
static const park_function spares[] = {FOR_EACH_SPARE(LIST_SPARE) NULL};

static uintptr_t exported(const char *name)
{
    const uintptr_t *variable = dlsym(RTLD_DEFAULT, name);
    if (!variable)
        abort();
    return *variable;
}

/* Up to JDK 25, a jmethodID points to the address of a Method, which the function follows. */
static park_function bound_function(void)
{
    uintptr_t row = exported("gHotSpotVMTypes");
    while (strcmp(*(char **)(row + exported("gHotSpotVMTypeEntryTypeNameOffset")), "Method") != 0)
        row += exported("gHotSpotVMTypeEntryArrayStride");
    uintptr_t size = *(uintptr_t *)(row + exported("gHotSpotVMTypeEntrySizeOffset"));
    return *(park_function *)(*(uintptr_t *)park_method + size);
}

static void bind(JNIEnv *jni, park_function function)
{
    (*jni)->RegisterNatives(jni, unsafe_class,
                            &(JNINativeMethod){"park", "(ZJ)V", (void *)function}, 1);
}

static void JNICALL on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                            void *function, void **replacement)
{
    (void)jvmti;
    (void)jni;
    (void)thread;
    if (method == park_method && function != (void *)hook) {
        saved = (park_function)function;
        *replacement = (void *)hook;
    }
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    jclass unsafe = (*jni)->FindClass(jni, "jdk/internal/misc/Unsafe");
    (*jni)->ExceptionClear(jni);
    unsafe_class =
        (*jni)->NewGlobalRef(jni, unsafe ? unsafe : (*jni)->FindClass(jni, "sun/misc/Unsafe"));
    park_method = (*jni)->GetMethodID(jni, unsafe_class, "park", "(ZJ)V");
    original = bound_function();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options,
                                    void *reserved) /* NOLINT: JVMTI's. */
{
    (void)options;
    (void)reserved;
    if ((*vm)->GetEnv(vm, (void **)&own_jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return JNI_ERR;
    jvmtiEnv *jvmti = own_jvmti;
    jvmtiCapabilities needed = {.can_generate_native_method_bind_events = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_start, .NativeMethodBind = on_bind};
    return (*jvmti)->AddCapabilities(jvmti, &needed) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}

JNIEXPORT jint JNICALL Java_Parks_rivalCalls(JNIEnv *jni, jclass type);
JNIEXPORT void JNICALL Java_Parks_rival(JNIEnv *jni, jclass type, jstring step);

JNIEXPORT jint JNICALL Java_Parks_rivalCalls(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    return calls;
}

JNIEXPORT void JNICALL Java_Parks_rival(JNIEnv *jni, jclass type, jstring step)
{
    (void)type;
    const char *way = (*jni)->GetStringUTFChars(jni, step, NULL);
    if (strcmp(way, "restore") == 0) {
        bind(jni, saved);
    } else if (strcmp(way, "crowd") == 0) {
        saved = original;
        for (const park_function *spare = spares; *spare; spare++)
            bind(jni, *spare);
    } else if (bound_function() != hook) {
        saved = strcmp(way, "replace") == 0 ? original : bound_function();
        bind(jni, hook);
    }
    if (strcmp(way, "listen") == 0)
        (*own_jvmti)
            ->SetEventNotificationMode(own_jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                       NULL);
    (*jni)->ReleaseStringUTFChars(jni, step, way);
}

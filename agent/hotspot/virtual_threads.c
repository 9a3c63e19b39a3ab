#include "agent/hotspot/virtual_threads.h"

#include "agent/hotspot/code_cache.h"
#include "base/macros.h"

enum {
    FIRST_RELEASE = 21,
    ENTRY_BYTES_JDK21 = 64, /* A ContinuationEntry, which is in VMStructs from JDK 25 on. */
    MAX_THAW_STUB_BYTES = 2048,
    LAYOUT_FLAGS = 7,
    UTF16_CODER = 1,
    /* With a whole class pointer, an array's length is followed by padding. */
    PADDED_ARRAY_BASE = 24,
};

/* VMStructs describe no Java class, so Unsafe is asked. JNI needs no permission for it. */
typedef struct {
    JNIEnv *jni;
    jclass unsafe_class;
    jobject unsafe;
    bool has_failed;
} inquiry;

static bool has_thrown(JNIEnv *jni)
{
    bool thrown = (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
    return thrown;
}

/* Not FindClass, which would initialize VirtualThread and so start threads. */
static jclass load_class(JNIEnv *jni, const char *name)
{
    jclass classes = agent_find_class(jni, "java/lang/Class");
    jmethodID for_name = (*jni)->GetStaticMethodID(
        jni, classes, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    jstring text = for_name ? (*jni)->NewStringUTF(jni, name) : NULL;
    jclass type =
        text ? (*jni)->CallStaticObjectMethod(jni, classes, for_name, text, JNI_FALSE, NULL) : NULL;
    return has_thrown(jni) ? NULL : type;
}

static uintptr_t find_offset(const inquiry *q, jclass type, const char *field)
{
    JNIEnv *jni = q->jni;
    jmethodID method = (*jni)->GetMethodID(jni, q->unsafe_class, "objectFieldOffset",
                                           "(Ljava/lang/Class;Ljava/lang/String;)J");
    jstring name = type && method ? (*jni)->NewStringUTF(jni, field) : NULL;
    jlong offset = name ? (*jni)->CallLongMethod(jni, q->unsafe, method, type, name) : 0;
    return has_thrown(jni) ? 0 : (uintptr_t)offset;
}

static uintptr_t require_offset(inquiry *q, jclass type, const char *field)
{
    uintptr_t offset = find_offset(q, type, field);
    q->has_failed |= !offset;
    return offset;
}

static uintptr_t klass_of(const inquiry *q, jclass type, uintptr_t klass_offset)
{
    JNIEnv *jni = q->jni;
    jmethodID get = (*jni)->GetMethodID(jni, q->unsafe_class, "getLong", "(Ljava/lang/Object;J)J");
    jlong klass = get ? (*jni)->CallLongMethod(jni, q->unsafe, get, type, (jlong)klass_offset) : 0;
    return has_thrown(jni) ? 0 : (uintptr_t)klass;
}

/* The constant is a long from JDK 25 on. */
static uintptr_t byte_array_base(const inquiry *q)
{
    JNIEnv *jni = q->jni;
    const char *name = "ARRAY_BYTE_BASE_OFFSET";
    jfieldID field = (*jni)->GetStaticFieldID(jni, q->unsafe_class, name, "I");
    if (!has_thrown(jni))
        return (uintptr_t)(*jni)->GetStaticIntField(jni, q->unsafe_class, field);
    field = (*jni)->GetStaticFieldID(jni, q->unsafe_class, name, "J");
    return has_thrown(jni) ? 0 : (uintptr_t)(*jni)->GetStaticLongField(jni, q->unsafe_class, field);
}

/* Gives the class StackChunk. */
static jclass read_fields(virtual_thread_layout *l, inquiry *q)
{
    jclass thread = load_class(q->jni, "java.lang.Thread");
    l->thread.id = require_offset(q, thread, "tid");
    l->thread.java_thread = require_offset(q, thread, "eetop");
    l->thread.name = require_offset(q, thread, "name");
    l->thread.innermost = require_offset(q, thread, "cont");
    l->thread.carrier =
        require_offset(q, load_class(q->jni, "java.lang.VirtualThread"), "carrierThread");

    jclass continuation = load_class(q->jni, "jdk.internal.vm.Continuation");
    l->continuation.parent = require_offset(q, continuation, "parent");
    l->continuation.tail = require_offset(q, continuation, "tail");

    jclass string = load_class(q->jni, "java.lang.String");
    l->string.value = require_offset(q, string, "value");
    l->string.coder = require_offset(q, string, "coder");
    l->string.bytes = byte_array_base(q);
    l->string.length = l->string.bytes - (l->string.bytes == PADDED_ARRAY_BASE ? 8 : 4);

    jclass chunk = load_class(q->jni, "jdk.internal.vm.StackChunk");
    l->chunk.parent = require_offset(q, chunk, "parent");
    l->chunk.size = require_offset(q, chunk, "size");
    l->chunk.sp = require_offset(q, chunk, "sp");
    l->chunk.bottom = find_offset(q, chunk, "bottom");
    if (!l->chunk.bottom)
        l->chunk.argsize = require_offset(q, chunk, "argsize");
    return q->has_failed || !l->string.bytes ? NULL : chunk;
}

typedef struct {
    virtual_thread_layout *layout;
    vm_structs tables;
    uintptr_t klass_offset, chunk_klass;
} reading;

static void read_structs(void *context)
{
    reading *r = context;
    virtual_thread_layout *l = r->layout;
    vm_structs *t = &r->tables;
    heap_layout_read(&l->heap, t);
    l->carrier.own = vm_require_offset(t, "JavaThread::_threadObj");
    l->carrier.current = vm_require_offset(t, "JavaThread::_vthread");
    l->carrier.mounted = vm_require_offset(t, "JavaThread::_jvmti_vthread");
    l->carrier.entry = vm_find(t, "JavaThread::_cont_entry").offset;
    uintptr_t size = vm_type_size(t, "ContinuationEntry");
    l->entry_bytes = size ? size + -size % STACK_ALIGNMENT : ENTRY_BYTES_JDK21;
    r->klass_offset = peek32(vm_require_offset(t, "java_lang_Class::_klass_offset"));
}

/* The frames follow the fields, some of which the JVM adds: so they begin at the class's size. */
static void read_chunk_size(void *context)
{
    reading *r = context;
    uintptr_t helper = r->chunk_klass + vm_require_offset(&r->tables, "Klass::_layout_helper");
    r->layout->chunk.stack = peek32(helper) & ~(uint32_t)LAYOUT_FLAGS;
}

static bool read_layout(virtual_thread_layout *layout, const agent_jvm *jvm, JNIEnv *jni)
{
    reading r = {.layout = layout};
    if (vm_structs_open(&r.tables, jvm->library, NULL) != JFR_OK || !guard_run(read_structs, &r) ||
        *r.tables.missing)
        return false;
    inquiry q = {.jni = jni, .unsafe_class = agent_find_class(jni, "jdk/internal/misc/Unsafe")};
    if (!q.unsafe_class)
        return false;
    jfieldID instance =
        (*jni)->GetStaticFieldID(jni, q.unsafe_class, "theUnsafe", "Ljdk/internal/misc/Unsafe;");
    if (has_thrown(jni))
        return false;
    q.unsafe = (*jni)->GetStaticObjectField(jni, q.unsafe_class, instance);
    jclass chunk = read_fields(layout, &q);
    r.chunk_klass = chunk ? klass_of(&q, chunk, r.klass_offset) : 0;
    return r.chunk_klass && guard_run(read_chunk_size, &r) && !*r.tables.missing;
}

void virtual_threads_read(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni)
{
    if (jvm->release < FIRST_RELEASE)
        return;
    if ((*jni)->PushLocalFrame(jni, 64) == JNI_OK) {
        vm->virtual_threads.is_known = read_layout(&vm->virtual_threads, jvm, jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    (*jni)->ExceptionClear(jni);
}

/* The Thread that carries this object, if that is a virtual thread on our carrier; else 0. The way
 * back to the JavaThread proves as much even of a copy that the collector has left behind. */
static uintptr_t carrier_object_of(const virtual_thread_layout *l, object_reader *reader,
                                   uintptr_t thread, uintptr_t carrier)
{
    if (!thread || peek(thread + l->thread.java_thread))
        return 0;
    uintptr_t object = object_in_field(reader, thread + l->thread.carrier);
    return object && peek(object + l->thread.java_thread) == carrier ? object : 0;
}

/* While JDK 21 schedules a virtual thread's timer, the current thread is the carrier. JVMTI's
 * handle stays with the virtual thread, but is set later in a mount. */
static uintptr_t mounted_object(const virtual_thread_layout *l, object_reader *reader,
                                uintptr_t carrier, uintptr_t *carrier_object)
{
    const uintptr_t handles[] = {l->carrier.current, l->carrier.mounted};
    for (size_t at = 0; at < JFR_COUNT_OF(handles); at++) {
        uintptr_t thread = object_in_handle(reader, carrier + handles[at]);
        if ((*carrier_object = carrier_object_of(l, reader, thread, carrier)))
            return thread;
    }
    return 0;
}

static uintptr_t handle_bits(uintptr_t handle)
{
    return peek(handle) ? peek(peek(handle)) : 0;
}

bool virtual_thread_may_be_on(const hotspot *vm, uintptr_t carrier)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    if (!l->is_known)
        return false;
    uintptr_t own = handle_bits(carrier + l->carrier.own);
    uintptr_t mounted = handle_bits(carrier + l->carrier.mounted);
    return handle_bits(carrier + l->carrier.current) != own || (mounted && mounted != own);
}

virtual_thread virtual_thread_on(const hotspot *vm, uintptr_t carrier)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    object_reader reader = object_reader_begin(&l->heap);
    uintptr_t carrier_object, thread = mounted_object(l, &reader, carrier, &carrier_object);
    if (!thread)
        return (virtual_thread){0};
    virtual_thread found = {.id = (int64_t)peek(thread + l->thread.id)};
    if (!object_reader_is_sure(&reader))
        return found;
    uintptr_t innermost = object_in_field(&reader, carrier_object + l->thread.innermost);
    found.is_nested = innermost && object_in_field(&reader, innermost + l->continuation.parent) &&
                      object_reader_is_sure(&reader);
    return found;
}

size_t virtual_thread_name(const hotspot *vm, uintptr_t carrier, uint16_t *name, size_t capacity)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    object_reader reader = object_reader_begin(&l->heap);
    uintptr_t carrier_object, thread = mounted_object(l, &reader, carrier, &carrier_object);
    uintptr_t string = thread ? object_in_field(&reader, thread + l->thread.name) : 0;
    uintptr_t array = string ? object_in_field(&reader, string + l->string.value) : 0;
    if (!array)
        return 0;
    bool is_wide = peek8(string + l->string.coder) == UTF16_CODER;
    size_t length = JFR_MIN((size_t)peek32(array + l->string.length) >> is_wide, capacity);
    uintptr_t bytes = array + l->string.bytes;
    for (size_t at = 0; at < length; at++)
        name[at] = is_wide ? peek16(bytes + 2 * at) : peek8(bytes + at);
    return object_reader_is_sure(&reader) ? length : 0;
}

uintptr_t stack_chunk_first(const hotspot *vm, object_reader *reader, uintptr_t carrier)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    uintptr_t thread = object_in_handle(reader, carrier + l->carrier.own);
    uintptr_t innermost = thread ? object_in_field(reader, thread + l->thread.innermost) : 0;
    if (!innermost || object_in_field(reader, innermost + l->continuation.parent))
        return 0;
    return object_in_field(reader, innermost + l->continuation.tail);
}

stack_chunk stack_chunk_read(const hotspot *vm, object_reader *reader, uintptr_t chunk)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    uintptr_t stack = chunk + l->chunk.stack, sp = peek32(chunk + l->chunk.sp);
    uintptr_t end = l->chunk.bottom
                        ? peek32(chunk + l->chunk.bottom)
                        : peek32(chunk + l->chunk.size) - peek32(chunk + l->chunk.argsize);
    return (stack_chunk){stack + sp * WORD, stack + end * WORD,
                         object_in_field(reader, chunk + l->chunk.parent)};
}

uintptr_t continuation_entry_fp(const hotspot *vm, uintptr_t carrier, uintptr_t stubs)
{
    const virtual_thread_layout *l = &vm->virtual_threads;
    uintptr_t field = l->carrier.entry, code = blob_code(vm, stubs);
    /* Where VMStructs do not say, the return barrier does: it begins by loading sp from there. */
    for (uintptr_t pc = code; l->is_known && !field && pc < code + MAX_THAW_STUB_BYTES;
         pc += INSTRUCTION_ALIGNMENT)
        field = thread_field_loaded_into_sp(pc);
    uintptr_t entry = l->is_known && field ? peek(carrier + field) : 0;
    return entry ? entry + l->entry_bytes : 0;
}

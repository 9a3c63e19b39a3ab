/* Where this JVM keeps what the walker needs. Plain numbers are offsets of pointers or of embedded
 * structures. Nothing changes once it has been checked and published. */
#ifndef JFRKIT_AGENT_HOTSPOT_HOTSPOT_H
#define JFRKIT_AGENT_HOTSPOT_HOTSPOT_H

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"

#include <pthread.h>

enum {
    HOTSPOT_MAX_HEAPS = 8,
    HOTSPOT_MAX_CODELETS = 512,
};

/* An address that one release stores whole and another as a distance: base + distance. */
typedef struct {
    vm_field base; /* If it does not exist, the blob itself. */
    vm_field distance;
} blob_address;

typedef struct {
    uintptr_t low, limit, high_address, segment_map;
    unsigned segment_shift;
} code_heap;

typedef struct {
    uintptr_t begin;
    uintptr_t frame_link; /* In a method's entry, where it begins its frame; else 0. */
    bool is_entry, is_return;
    bool follows_call; /* Not where a virtual thread is frozen as it waits for a monitor. */
} interpreter_codelet;

/* Offsets of handles in a JavaThread, and of fields in Java objects. */
typedef struct {
    bool is_known;
    heap_layout heap;
    struct {
        uintptr_t own, current, mounted, entry;
    } carrier;
    struct {
        uintptr_t id, name, java_thread, innermost, carrier;
    } thread;
    struct {
        uintptr_t parent, tail;
    } continuation;
    struct {
        uintptr_t parent, size, sp, stack;
        uintptr_t bottom, argsize; /* It has one of them. */
    } chunk;
    struct {
        uintptr_t value, coder;
        uintptr_t length, bytes; /* In the value. */
    } string;
    uintptr_t entry_bytes;
} virtual_thread_layout;

typedef struct {
    struct {
        code_heap heaps[HOTSPOT_MAX_HEAPS];
        size_t heap_count;
        uintptr_t begin, end;
        uintptr_t block_used, block_size;
        uintptr_t call_stub_return;
    } code;
    struct {
        uintptr_t begin, end;
        interpreter_codelet codelets[HOTSPOT_MAX_CODELETS];
        size_t codelet_count;
        int bytecode_slot, sender_sp_register;
    } interpreter;
    struct {
        uintptr_t name;
        vm_field frame_size, frame_complete;
        blob_address code;
    } blob;
    struct {
        uintptr_t method;
        vm_field level, compile_id, original_pc, stubs, entry;
        bool entry_is_distance;
        bool may_extend_frame; /* Beyond the blob's frame size, to unpack value objects. */
        blob_address pcs, pcs_end, scopes, methods;
        uintptr_t pc_size, pc_offset, pc_scope;
    } nmethod;
    struct {
        uintptr_t constant_part, pool, constant_size, pool_size, holder, class_name, ids;
        vm_field access_flags, flags, code_size, name_index, signature_index, number;
        vm_field symbol_length;
        uintptr_t symbol_body;
        unsigned number_excess; /* Added to each byte of a compressed number, from JDK 20 on. */
    } method;
    struct {
        pthread_key_t key;
        uintptr_t jni, jni_functions;
        uintptr_t anchor, deoptimization, os_thread;
        vm_field os_id, deoptimized_frames;
        uintptr_t anchor_sp, anchor_pc, anchor_fp, wrapper_anchor;
        int wrapper_slot;
    } thread;
    virtual_thread_layout virtual_threads;
    bool has_usable_method_ids;
} hotspot;

/* Fills in a zeroed struct, or names what is missing. Needs the guard. */
jfr_status hotspot_read(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni, jfr_error *err);

/* Has the compilers describe every instruction, and not only safepoints, unless the user chose. */
void hotspot_enable_precise_debug_info(const agent_jvm *jvm);

/* For guarded work: the calling thread's JavaThread, or 0. */
static inline uintptr_t hotspot_current_thread(const hotspot *vm)
{
    /* The collector's threads use the same key, but have no JNIEnv inside them. */
    uintptr_t thread = (uintptr_t)pthread_getspecific(vm->thread.key);
    return thread && peek(thread + vm->thread.jni) == vm->thread.jni_functions ? thread : 0;
}

#endif

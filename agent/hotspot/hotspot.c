#include "agent/hotspot/hotspot.h"

#include "agent/arch/arch.h"
#include "base/macros.h"

#include <limits.h>

enum {
    FIRST_RETURN_BYTECODE = 172,
    LAST_RETURN_BYTECODE = 177,
    MONITOR_ENTER_BYTECODE = 194,
    FIRST_RELEASE_WITH_VALUE_CLASSES = 26, /* In early-access builds. */
};

typedef struct {
    hotspot *vm;
    vm_structs tables;
    JNIEnv *jni;
    const char *problem;
} reading;

static blob_address distance_from(vm_structs *t, vm_field base, const char *distance)
{
    return (blob_address){base, vm_require_number(t, distance)};
}

static blob_address pointer_or_distance(vm_structs *t, const char *pointer, vm_field base,
                                        const char *distance)
{
    vm_field whole = vm_find(t, pointer);
    return whole.exists ? (blob_address){.base = whole} : distance_from(t, base, distance);
}

static void read_debug_info_layout(hotspot *vm, vm_structs *t)
{
    const vm_field in_blob = {0};
    vm_field immutable = vm_find(t, "nmethod::_immutable_data");
    vm_field mutable = vm_find(t, "CodeBlob::_mutable_data");
    vm->nmethod.pcs = distance_from(t, immutable, "nmethod::_scopes_pcs_offset");
    vm->nmethod.pcs_end = distance_from(t, immutable,
                                        immutable.exists ? "nmethod::_scopes_data_offset"
                                                         : "nmethod::_dependencies_offset");
    vm->nmethod.scopes = pointer_or_distance(t, "CompiledMethod::_scopes_data_begin", immutable,
                                             "nmethod::_scopes_data_offset");
    if (mutable.exists) {
        vm->nmethod.methods = distance_from(t, mutable, "CodeBlob::_relocation_size");
    } else {
        vm_field base = immutable.exists ? vm_require_number(t, "CodeBlob::_data_offset") : in_blob;
        vm->nmethod.methods = distance_from(t, base, "nmethod::_metadata_offset");
    }
    vm->nmethod.pc_size = vm_require_size(t, "PcDesc");
    vm->nmethod.pc_offset = vm_require_offset(t, "PcDesc::_pc_offset");
    vm->nmethod.pc_scope = vm_require_offset(t, "PcDesc::_scope_decode_offset");
}

static void read_blob_layout(hotspot *vm, vm_structs *t)
{
    vm->code.block_used = vm_require_offset(t, "HeapBlock::Header::_used");
    vm->code.block_size = vm_require_size(t, "HeapBlock");
    vm->blob.name = vm_require_offset(t, "CodeBlob::_name");
    vm->blob.frame_size = vm_require_number(t, "CodeBlob::_frame_size");
    vm->blob.frame_complete = vm_require_number(t, "CodeBlob::_frame_complete_offset");
    vm->blob.code =
        pointer_or_distance(t, "CodeBlob::_code_begin", (vm_field){0}, "CodeBlob::_code_offset");
    vm->nmethod.method = vm_require_offset(t, "nmethod::_method CompiledMethod::_method");
    vm->nmethod.level = vm_require_number(t, "nmethod::_comp_level");
    vm->nmethod.compile_id = vm_require_number(t, "nmethod::_compile_id");
    vm->nmethod.original_pc = vm_require_number(t, "nmethod::_orig_pc_offset");
    vm->nmethod.stubs = vm_require_number(t, "nmethod::_stub_offset");
    vm->nmethod.entry =
        vm_require_number(t, "nmethod::_verified_entry_point nmethod::_verified_entry_offset");
    vm->nmethod.entry_is_distance = vm->nmethod.entry.width != WORD;
    vm_field release = vm_find(t, "Abstract_VM_Version::_vm_major_version");
    vm->nmethod.may_extend_frame =
        !release.exists || vm_signed(0, release) >= FIRST_RELEASE_WITH_VALUE_CLASSES;
    read_debug_info_layout(vm, t);
}

static void read_method_layout(hotspot *vm, vm_structs *t)
{
    vm->method.constant_part = vm_require_offset(t, "Method::_constMethod");
    vm->method.access_flags = vm_require_number(t, "Method::_access_flags");
    vm->method.pool = vm_require_offset(t, "ConstMethod::_constants");
    vm->method.constant_size = vm_require_size(t, "ConstMethod");
    vm->method.flags = vm_require_number(t, "ConstMethod::_flags._flags ConstMethod::_flags");
    vm->method.code_size = vm_require_number(t, "ConstMethod::_code_size");
    vm->method.name_index = vm_require_number(t, "ConstMethod::_name_index");
    vm->method.signature_index = vm_require_number(t, "ConstMethod::_signature_index");
    vm->method.number = vm_require_number(t, "ConstMethod::_method_idnum");
    vm->method.pool_size = vm_require_size(t, "ConstantPool");
    vm->method.holder = vm_require_offset(t, "ConstantPool::_pool_holder");
    vm->method.class_name = vm_require_offset(t, "Klass::_name");
    vm->method.ids = vm_find(t, "InstanceKlass::_methods_jmethod_ids").offset;
    vm->method.symbol_length = vm_require_number(t, "Symbol::_length");
    vm->method.symbol_body = vm_require_offset(t, "Symbol::_body");
}

static void read_thread_layout(hotspot *vm, vm_structs *t)
{
    vm->thread.anchor = vm_require_offset(t, "JavaThread::_anchor");
    vm->thread.anchor_sp = vm_require_offset(t, "JavaFrameAnchor::_last_Java_sp");
    vm->thread.anchor_pc = vm_require_offset(t, "JavaFrameAnchor::_last_Java_pc");
    vm->thread.anchor_fp = vm_require_offset(t, "JavaFrameAnchor::_last_Java_fp");
    vm->thread.wrapper_anchor = vm_require_offset(t, "JavaCallWrapper::_anchor");
    vm->thread.wrapper_slot = SLOT_CALL_WRAPPER;
    vm->thread.deoptimization = vm_require_offset(t, "JavaThread::_vframe_array_head");
    vm->thread.deoptimized_frames = vm_require_number(t, "vframeArray::_frames");
    vm->thread.os_thread = vm_require_offset(t, "JavaThread::_osthread Thread::_osthread");
    vm->thread.os_id = vm_require_number(t, "OSThread::_thread_id");
}

static void add_heap(hotspot *vm, vm_structs *t, uintptr_t heap)
{
    uintptr_t memory = heap + vm_require_offset(t, "CodeHeap::_memory");
    uintptr_t map = heap + vm_require_offset(t, "CodeHeap::_segmap");
    uintptr_t low = vm_require_offset(t, "VirtualSpace::_low");
    code_heap *added = &vm->code.heaps[vm->code.heap_count++];
    added->low = peek(memory + low);
    added->limit = peek(memory + vm_require_offset(t, "VirtualSpace::_high_boundary"));
    added->high_address = memory + vm_require_offset(t, "VirtualSpace::_high");
    added->segment_map = peek(map + low);
    added->segment_shift = peek32(heap + vm_require_offset(t, "CodeHeap::_log2_segment_size")) & 63;
    vm->code.begin = vm->code.begin ? JFR_MIN(vm->code.begin, added->low) : added->low;
    vm->code.end = JFR_MAX(vm->code.end, added->limit);
}

/* False if there are too many. */
static bool read_code_heaps(hotspot *vm, vm_structs *t)
{
    vm->code.call_stub_return =
        peek(vm_require_offset(t, "StubRoutines::_call_stub_return_address"));
    vm_field only_heap = vm_find(t, "CodeCache::_heap");
    vm->interpreter.bytecode_slot = only_heap.exists ? SLOT_BYTECODE_JDK8 : SLOT_BYTECODE;
    if (only_heap.exists) {
        add_heap(vm, t, peek(only_heap.offset));
        return true;
    }
    uintptr_t array = peek(vm_require_offset(t, "CodeCache::_heaps"));
    uint32_t count =
        peek32(array + vm_require_offset(t, "GrowableArrayBase::_len GenericGrowableArray::_len"));
    uintptr_t heaps = peek(array + vm_require_offset(t, "GrowableArray<int>::_data"));
    for (uint32_t at = 0; at < count && at < HOTSPOT_MAX_HEAPS; at++)
        add_heap(vm, t, peek_slot(heaps, at));
    return count <= HOTSPOT_MAX_HEAPS;
}

static void read_interpreter(hotspot *vm, vm_structs *t)
{
    uintptr_t queue = peek(vm_require_offset(t, "AbstractInterpreter::_code"));
    uintptr_t begin = peek(queue + vm_require_offset(t, "StubQueue::_stub_buffer"));
    uintptr_t end = begin + peek32(queue + vm_require_offset(t, "StubQueue::_queue_end"));
    uintptr_t size = vm_require_offset(t, "InterpreterCodelet::_size");
    uintptr_t description = vm_require_offset(t, "InterpreterCodelet::_description");
    uintptr_t bytecode = vm_require_offset(t, "InterpreterCodelet::_bytecode");
    vm->interpreter.begin = begin;
    vm->interpreter.end = end;
    while (begin < end && vm->interpreter.codelet_count < HOTSPOT_MAX_CODELETS) {
        interpreter_codelet *codelet = &vm->interpreter.codelets[vm->interpreter.codelet_count++];
        uintptr_t next = begin + peek32(begin + size), text = peek(begin + description);
        uint32_t code = peek32(begin + bytecode);
        codelet->begin = begin;
        codelet->is_entry = text && peek_starts_with(text, "method entry point");
        codelet->follows_call = !codelet->is_entry && code != MONITOR_ENTER_BYTECODE;
        codelet->is_return = (code >= FIRST_RETURN_BYTECODE && code <= LAST_RETURN_BYTECODE) ||
                             (text && peek_starts_with(text, "return_register_finalizer"));
        for (uintptr_t pc = begin; codelet->is_entry && !codelet->frame_link && pc < next;
             pc += INSTRUCTION_ALIGNMENT)
            codelet->frame_link = is_frame_link(pc) ? pc : 0;
        if (codelet->frame_link)
            vm->interpreter.sender_sp_register = sender_sp_register(codelet->frame_link);
        begin = next;
    }
}

/* A JavaThread holds its JNIEnv, so the right key is the one whose value lies just below ours. */
static bool find_thread_key(hotspot *vm, vm_structs *t, JNIEnv *jni)
{
    uintptr_t size = vm_require_size(t, "JavaThread");
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        uintptr_t distance = (uintptr_t)jni - (uintptr_t)pthread_getspecific(key);
        if (distance > 0 && distance < size) {
            vm->thread.key = key;
            vm->thread.jni = distance;
            vm->thread.jni_functions = (uintptr_t)*jni;
            return true;
        }
    }
    return false;
}

/* A missing item reads as offset 0, which at worst faults. */
static void read_all(void *context)
{
    reading *r = context;
    read_thread_layout(r->vm, &r->tables);
    read_method_layout(r->vm, &r->tables);
    read_blob_layout(r->vm, &r->tables);
    if (!read_code_heaps(r->vm, &r->tables))
        r->problem = "it has too many code heaps";
    read_interpreter(r->vm, &r->tables);
    if (!r->vm->interpreter.sender_sp_register)
        r->problem = "its interpreter builds frames in an unknown way";
    if (!find_thread_key(r->vm, &r->tables, r->jni))
        r->problem = "its thread-local key was not found";
}

jfr_status hotspot_read(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    reading r = {.vm = vm, .jni = jni};
    JFR_TRY(vm_structs_open(&r.tables, jvm->library, err));
    if (!guard_run(read_all, &r))
        r.problem = "its structures are not as it describes them";
    if (*r.tables.missing)
        return jfr_fail(err, JFR_UNSUPPORTED, "its VMStructs lack %s", r.tables.missing);
    return r.problem ? jfr_fail(err, JFR_UNSUPPORTED, "%s", r.problem) : JFR_OK;
}

static void set_debug_flag(void *tables)
{
    vm_flag flag = vm_find_flag(tables, "DebugNonSafepoints");
    if (flag.value && flag.is_default)
        *(volatile bool *)flag.value = true;
}

void hotspot_enable_precise_debug_info(const agent_jvm *jvm)
{
    vm_structs tables;
    if (vm_structs_open(&tables, jvm->library, NULL) == JFR_OK)
        guard_run(set_debug_flag, &tables);
}

#include "agent/sampling/sample_writer.h"

#include "agent/hotspot/stub_names.h"
#include "agent/native/symbols.h"
#include "agent/sampling/location_store.h"
#include "base/idmap.h"
#include "base/text.h"
#include "base/vec.h"

enum {
    /* Past these, what has been learnt is dropped and learnt again. */
    MAX_RESOLVED_FRAMES = 1 << 18,
    MAX_KNOWN_STACKS = 1 << 18,

    SHORTEST_SPAN_NS = 1000,
};

static const char *const note_names[NOTE_COUNT] = {
    [NOTE_NONE] = "[unknown]",
    [NOTE_UNKNOWN_CODE] = "[unknown code]",
    [NOTE_NATIVE_GAP] = "[unknown native frames]",
    [NOTE_DEOPTIMIZING] = "[deoptimizing]",
    [NOTE_NO_JAVA_FRAMES] = "[no Java frames]",
    [NOTE_THREAD_ENDED] = "[no stack: thread ended]",
    [ERROR_NATIVE_FRAME] = "[incomplete: native frame]",
    [ERROR_INTERPRETED_FRAME] = "[incomplete: interpreted frame]",
    [ERROR_COMPILED_FRAME] = "[incomplete: compiled frame]",
    [ERROR_STUB_FRAME] = "[incomplete: stub]",
    [ERROR_RETURN_ADDRESS] = "[incomplete: return address]",
    [ERROR_VIRTUAL_THREAD] = "[incomplete: virtual thread frames in heap]",
    [ERROR_FAULT] = "[incomplete: unreadable memory]",
    [ERROR_NO_GUARD] = "[incomplete: fault handler replaced]",
};

typedef struct {
    agent_frame frame;
    bool is_last;
} resolved_frame;

/* What each stack, by its hash, and each frame of a sample has come to in this chunk. */
static jfr_idmap stack_ids;
static jfr_idmap first_resolved;
static JFR_VEC(resolved_frame) resolved;

static JFR_VEC(agent_frame) stack;
static jfr_buffer text;
static uint64_t unfinished[NOTE_COUNT];
static int64_t cpu_samples;

static agent_frame resolve_stored(agent_recording *recording, uint64_t key,
                                  const stored_frame *frame)
{
    jfr_string names[3];
    location_store_names(key, frame, names);
    if (frame->type == AGENT_FRAME_C)
        return agent_native_frame(recording, "", stub_name_at((uint32_t)frame->bci, names[1].data),
                                  AGENT_FRAME_C);
    return agent_named_frame(recording, names[0], names[1], names[2], frame->line, frame->bci,
                             frame->type);
}

static bool resolve_note(agent_recording *recording, walk_note note)
{
    agent_frame frame = agent_native_frame(recording, "", note_names[note], AGENT_FRAME_C);
    return jfr_vec_push(&resolved, (resolved_frame){frame, true});
}

static bool resolve_location(agent_recording *recording, uint64_t key)
{
    const stored_frame *frame = location_store_find(key);
    if (!frame)
        return resolve_note(recording, NOTE_NONE);
    do {
        resolved_frame next = {resolve_stored(recording, key, frame), frame->is_last};
        if (!jfr_vec_push(&resolved, next))
            return false;
    } while (!frame++->is_last);
    return true;
}

static bool resolve_native(agent_recording *recording, const walk_frame *frame)
{
    native_name name = native_name_of((uint32_t)frame->detail, frame->subject, &text);
    agent_frame named = agent_native_frame(recording, name.library, name.symbol,
                                           name.is_cpp ? AGENT_FRAME_CPP : AGENT_FRAME_C);
    return jfr_vec_push(&resolved, (resolved_frame){named, true});
}

/* NULL when memory runs out. */
static const resolved_frame *resolve(agent_recording *recording, const walk_frame *frame)
{
    /* A location's key is a hash, and is no likelier to equal one of the others than another
     * location's. */
    uint64_t key = frame->subject ^ (uint64_t)(uint32_t)frame->detail << 32 ^
                   (uint64_t)(frame->kind == WALK_NOTE) << 63;
    uint32_t first = jfr_idmap_get(&first_resolved, key);
    if (first != JFR_ABSENT)
        return &resolved.items[first];
    first = (uint32_t)resolved.count;
    bool is_resolved = frame->kind == WALK_LOCATION ? resolve_location(recording, frame->subject)
                       : frame->kind == WALK_NATIVE ? resolve_native(recording, frame)
                                                    : resolve_note(recording, frame->detail);
    return is_resolved && jfr_idmap_put(&first_resolved, key, first) ? &resolved.items[first]
                                                                     : NULL;
}

static void forget_resolved(void)
{
    jfr_idmap_clear(&stack_ids);
    jfr_idmap_clear(&first_resolved);
    resolved.count = 0;
}

static agent_id write_stack(agent_recording *recording, const sample_record *sample)
{
    size_t depth = (size_t)agent_recording_options(recording)->stack_depth;
    const walk_frame *frames = (const walk_frame *)(sample + 1);
    stack.count = 0;
    for (uint32_t at = 0; at < sample->frame_count; at++) {
        const resolved_frame *next = resolve(recording, &frames[at]);
        do {
            if (!next || stack.count == depth || !jfr_vec_push(&stack, next->frame))
                return agent_stack_id(recording, stack.items, stack.count, true);
        } while (!next++->is_last);
    }
    return agent_stack_id(recording, stack.items, stack.count, sample->is_truncated);
}

static agent_id stack_of(agent_recording *recording, const sample_record *sample)
{
    if (resolved.count > MAX_RESOLVED_FRAMES || stack_ids.count > MAX_KNOWN_STACKS)
        forget_resolved();
    uint64_t key =
        jfr_hash_bytes(sample + 1, sample->frame_count * sizeof(walk_frame), sample->is_truncated);
    agent_id id = jfr_idmap_get(&stack_ids, key);
    if (id == JFR_ABSENT) {
        id = write_stack(recording, sample);
        jfr_idmap_put(&stack_ids, key, id);
    }
    return id;
}

static agent_id thread_of(agent_recording *recording, const sample_record *sample)
{
    if (!sample->virtual_thread)
        return agent_os_thread_id(recording, sample->tid);
    text.size = 0;
    jfr_buffer_put_utf16_text(&text, sample_thread_name(sample), sample->name_length);
    jfr_buffer_put_u8(&text, 0);
    return agent_virtual_thread_id(recording, sample->virtual_thread,
                                   text.failed ? "" : (const char *)text.data);
}

/* One look at a thread can stand for several ticks. If the event had no span, readers would spread
 * them over the next intervals, when the thread may have other labels. */
static int64_t span_of(const sample_record *sample)
{
    if (sample->kind != SAMPLE_WALL)
        return 0;
    return sample->amount || sample->count == 1 ? (int64_t)sample->amount : SHORTEST_SPAN_NS;
}

void sample_writer_write(agent_recording *recording, const sample_record *sample)
{
    agent_origin origin = {sample->time, thread_of(recording, sample),
                           sample->frame_count ? stack_of(recording, sample) : 0};
    unfinished[sample->error] += sample->count;
    int64_t span_ns = span_of(sample);
    if (sample->labels_length)
        agent_write_labels(recording, origin, span_ns, sample_labels(sample),
                           sample->labels_length);
    switch (sample->kind) {
    case SAMPLE_CPU:
        cpu_samples += sample->count;
        for (uint32_t period = 0; period < sample->count; period++)
            agent_write_cpu_sample(recording, origin);
        break;
    case SAMPLE_WALL:
        agent_write_wall_sample(recording, origin, sample->state, sample->count, span_ns);
        break;
    case SAMPLE_MALLOC:
        agent_write_malloc(recording, origin, sample->address, sample->amount);
        break;
    default:
        agent_write_free(recording, origin, sample->address);
    }
}

int64_t sample_writer_cpu_samples(void)
{
    return cpu_samples;
}

void sample_writer_end_chunk(agent_recording *recording)
{
    for (walk_note error = NOTE_FIRST_ERROR; error < NOTE_COUNT; error++)
        agent_write_lost(recording, "cstack", note_names[error], unfinished[error]);
    memset(unfinished, 0, sizeof unfinished);
    forget_resolved();
}

void sample_writer_free(void)
{
    location_store_free();
    jfr_idmap_free(&stack_ids);
    jfr_idmap_free(&first_resolved);
    jfr_vec_free(&resolved);
    jfr_vec_free(&stack);
    jfr_buffer_free(&text);
    memset(unfinished, 0, sizeof unfinished);
}

void sample_writer_abandon(void)
{
    stack_ids = first_resolved = (jfr_idmap){0};
    memset(&resolved, 0, sizeof resolved);
    memset(&stack, 0, sizeof stack);
    text = (jfr_buffer){0};
    memset(unfinished, 0, sizeof unfinished);
    location_store_abandon();
    native_symbols_abandon();
}

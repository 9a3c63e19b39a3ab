#include "agent/walker/sample_writer.h"

#include "agent/native/symbols.h"
#include "agent/walker/sites.h"
#include "agent/walker/stub_names.h"
#include "base/interner.h"
#include "base/text.h"

enum {
    /* Past these, what has been learnt is dropped and learnt again. */
    MAX_STORED_FRAMES = 1 << 18,
    MAX_STORED_TEXT_BYTES = 8 << 20,
    MAX_RESOLVED_FRAMES = 1 << 18,
};

static const char *const note_names[NOTE_COUNT] = {
    [NOTE_NONE] = "[unknown]",
    [NOTE_UNKNOWN_CODE] = "[unknown code]",
    [NOTE_NATIVE_GAP] = "[unknown native frames]",
    [NOTE_DEOPTIMIZING] = "[deoptimizing]",
    [NOTE_NO_JAVA_FRAMES] = "[no Java frames]",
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
    uint32_t texts[3];
    int32_t line, bci;
    uint16_t type;
    bool is_last;
} stored_frame;

/* The sites of one generation. The one before is kept for samples that are still on their way. */
typedef struct {
    jfr_idmap first_frames;
    JFR_VEC(stored_frame) frames;
    jfr_interner texts;
} site_store;

typedef struct {
    agent_frame frame;
    bool is_last;
} resolved_frame;

static site_store stores[2];

/* What each frame of a sample has come to in this chunk. */
static jfr_idmap first_resolved;
static JFR_VEC(resolved_frame) resolved;

static JFR_VEC(agent_frame) stack;
static jfr_buffer text;
static uint64_t unfinished[NOTE_COUNT];

static void free_store(site_store *store)
{
    jfr_idmap_free(&store->first_frames);
    jfr_vec_free(&store->frames);
    jfr_interner_free(&store->texts);
    *store = (site_store){0};
}

static bool store_frame(site_store *store, const site_frame *frame, bool is_last)
{
    stored_frame stored = {
        .line = frame->line, .bci = frame->bci, .type = frame->type, .is_last = is_last};
    const char *bytes = (const char *)(frame + 1);
    for (size_t which = 0; which < 3; bytes += frame->text_sizes[which++]) {
        stored.texts[which] = jfr_intern(&store->texts, bytes, frame->text_sizes[which]);
        if (stored.texts[which] == JFR_ABSENT)
            return false;
    }
    return jfr_vec_push(&store->frames, stored);
}

void sample_writer_define(const site_record *site)
{
    site_store *store = &stores[site->key & 1];
    if (jfr_idmap_get(&store->first_frames, site->key) != JFR_ABSENT)
        return;
    uint32_t first = (uint32_t)store->frames.count;
    const site_frame *frame = (const site_frame *)(site + 1);
    for (uint32_t left = site->frame_count; left > 0; left--) {
        if (!store_frame(store, frame, left == 1))
            return;
        frame = (const site_frame *)((const uint8_t *)frame + site_frame_size(frame));
    }
    jfr_idmap_put(&store->first_frames, site->key, first);
    if ((site->key & 1) == (sites_generation() & 1) &&
        (store->frames.count > MAX_STORED_FRAMES ||
         store->texts.copies.total_bytes > MAX_STORED_TEXT_BYTES)) {
        free_store(&stores[!(site->key & 1)]);
        sites_next_generation();
    }
}

/* HotSpot keeps a hidden class as "p/C$$Lambda+0x1234", and JVMTI shows a dot for the plus. */
static jfr_string as_jvmti_names_it(jfr_string class_name)
{
    const char *plus = memmem(class_name.data, class_name.size, "+0x", 3);
    if (!plus)
        return class_name;
    text.size = 0;
    jfr_buffer_put_string(&text, class_name);
    if (text.failed)
        return class_name;
    text.data[plus - class_name.data] = '.';
    return jfr_buffer_string(&text);
}

static agent_frame resolve_stored(agent_recording *recording, const site_store *store,
                                  const stored_frame *frame)
{
    jfr_string name = jfr_interner_key(&store->texts, frame->texts[1]);
    if (frame->type == AGENT_FRAME_C)
        return agent_native_frame(recording, "", stub_name_at((uint32_t)frame->bci, name.data),
                                  AGENT_FRAME_C);
    return agent_named_frame(
        recording, as_jvmti_names_it(jfr_interner_key(&store->texts, frame->texts[0])), name,
        jfr_interner_key(&store->texts, frame->texts[2]), frame->line, frame->bci, frame->type);
}

static bool resolve_note(agent_recording *recording, walk_note note)
{
    agent_frame frame = agent_native_frame(recording, "", note_names[note], AGENT_FRAME_C);
    return jfr_vec_push(&resolved, (resolved_frame){frame, true});
}

static bool resolve_site(agent_recording *recording, uint64_t key)
{
    const site_store *store = &stores[key & 1];
    uint32_t first = jfr_idmap_get(&store->first_frames, key);
    if (first == JFR_ABSENT)
        return resolve_note(recording, NOTE_NONE);
    for (const stored_frame *frame = &store->frames.items[first];; frame++) {
        resolved_frame next = {resolve_stored(recording, store, frame), frame->is_last};
        if (!jfr_vec_push(&resolved, next))
            return false;
        if (frame->is_last)
            return true;
    }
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
    /* A site's key is a hash, and is no likelier to equal one of the others than another site's. */
    uint64_t key = frame->subject ^ (uint64_t)(uint32_t)frame->detail << 32 ^
                   (uint64_t)(frame->kind == WALK_NOTE) << 63;
    uint32_t first = jfr_idmap_get(&first_resolved, key);
    if (first != JFR_ABSENT)
        return &resolved.items[first];
    first = (uint32_t)resolved.count;
    bool is_resolved = frame->kind == WALK_SITE     ? resolve_site(recording, frame->subject)
                       : frame->kind == WALK_NATIVE ? resolve_native(recording, frame)
                                                    : resolve_note(recording, frame->detail);
    return is_resolved && jfr_idmap_put(&first_resolved, key, first) ? &resolved.items[first]
                                                                     : NULL;
}

static void forget_resolved(void)
{
    jfr_idmap_clear(&first_resolved);
    resolved.count = 0;
}

static agent_id stack_of(agent_recording *recording, const sample_record *sample)
{
    if (resolved.count > MAX_RESOLVED_FRAMES)
        forget_resolved();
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

void sample_writer_write(agent_recording *recording, const sample_record *sample)
{
    agent_origin origin = {sample->time, agent_os_thread_id(recording, sample->tid),
                           sample->frame_count ? stack_of(recording, sample) : 0};
    unfinished[sample->error] += sample->count;
    switch (sample->kind) {
    case SAMPLE_CPU:
        for (uint32_t period = 0; period < sample->count; period++)
            agent_write_cpu_sample(recording, origin);
        break;
    case SAMPLE_WALL:
        agent_write_wall_sample(recording, origin, sample->state, sample->count,
                                (int64_t)sample->amount);
        break;
    case SAMPLE_MALLOC:
        agent_write_malloc(recording, origin, sample->address, sample->amount);
        break;
    default:
        agent_write_free(recording, origin, sample->address);
    }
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
    free_store(&stores[0]);
    free_store(&stores[1]);
    jfr_idmap_free(&first_resolved);
    jfr_vec_free(&resolved);
    jfr_vec_free(&stack);
    jfr_buffer_free(&text);
    memset(unfinished, 0, sizeof unfinished);
    native_symbols_forget();
}

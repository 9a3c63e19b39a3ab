/* nativemem=: hooks on the allocator, which sample by bytes and report the frees of those blocks.
 */
#include "agent/engine/ceiling.h"
#include "agent/engine/engine.h"
#include "agent/native/definitions.h"
#include "agent/native/lazy_slots.h"
#include "agent/native/libraries.h"
#include "agent/nativemem/blocks.h"
#include "agent/os/random.h"
#include "agent/sampling/sampler.h"
#include "base/macros.h"

#include <math.h>

/* C++'s operators: plain and for arrays, nothrow, aligned and sized. All take the size or the block
 * first, and at most two more words. */
/* clang-format off */
#define EACH_NEW(X) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define EACH_DELETE(X) \
    X(_ZdlPv) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
    X(_ZdlPvm) X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) \
    X(_ZdaPvm) X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
#define OPERATOR_INDEX(symbol) OPERATOR##symbol,

enum {
    MALLOC,
    CALLOC,
    REALLOC,
    POSIX_MEMALIGN,
    ALIGNED_ALLOC,
    MEMALIGN,
    FREE,
    EACH_NEW(OPERATOR_INDEX)
    EACH_DELETE(OPERATOR_INDEX)
    FUNCTION_COUNT,
    FIRST_NEW = OPERATOR_Znwm,
    FIRST_DELETE = OPERATOR_ZdlPv
};
/* clang-format on */

static native_import imports[FUNCTION_COUNT];
static block_set sampled;

/* Numbers the recordings, so that a thread draws anew for each; 0 between them. */
static _Atomic uint32_t active_run;
static _Atomic int64_t interval_bytes;

/* For the recording thread. */
static int64_t check_hooks_at;
static size_t slots_taken;

static SIGNAL_SAFE_LOCAL struct {
    int64_t bytes_to_go;
    int64_t interval_bytes; /* That the distance was drawn with. */
    uint64_t random;
    uint32_t run;
    bool is_sampling;
} own;

static int64_t draw_distance(void)
{
    own.interval_bytes = ceiling_scale_bytes(CEILING_NATIVEMEM, interval_bytes);
    return (int64_t)(-log(1 - agent_random(&own.random)) * (double)own.interval_bytes);
}

static uint64_t weighted_size(size_t size)
{
    double interval = (double)own.interval_bytes;
    return interval ? (uint64_t)llround((double)size / -expm1(-(double)size / interval)) : size;
}

static sample_record event_for(record_kind kind, uintptr_t address)
{
    return (sample_record){
        .kind = kind, .count = 1, .tid = this_thread_id(), .time = agent_now(), .address = address};
}

static void report_free(uintptr_t address)
{
    int saved_errno = errno;
    if (agent_enter()) {
        sample_record event = event_for(SAMPLE_FREE, address);
        if (blocks_remove(&sampled, address))
            sampler_send(&event);
        agent_leave();
    }
    errno = saved_errno;
}

/* Before the real call, after which another thread may be given the same address. */
static inline void before_free(void *block)
{
    if (JFR_UNLIKELY(blocks_may_hold(&sampled, (uintptr_t)block)) && active_run)
        report_free((uintptr_t)block);
}

static void take_sample(uintptr_t address, size_t size, frame_registers caller)
{
    if (blocks_may_hold(&sampled, address))
        report_free(address); /* In case it was freed by a way that has no hook. */
    if (!blocks_add(&sampled, address)) {
        agent_count_lost("nativemem", "too many sampled blocks in use", 1);
        return;
    }
    sample_record event = event_for(SAMPLE_MALLOC, address);
    event.amount = weighted_size(size);
    sigset_t mask;
    bool must_restore = guard_unblock_faults(&mask);
    if (!sampler_take(&event, &(walk_start){.at = caller}))
        blocks_remove(&sampled, address);
    if (must_restore)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static __attribute__((noinline)) void consider(void *block, size_t size, frame_registers caller)
{
    if (own.is_sampling || agent_is_recording_thread())
        return;
    int saved_errno = errno;
    own.is_sampling = true;
    if (own.run != active_run) {
        own.run = active_run;
        own.random = jfr_hash_u64((uint64_t)agent_now(), (uintptr_t)&own);
        own.bytes_to_go = draw_distance() - (int64_t)size;
    }
    if (own.bytes_to_go < 0) {
        if (agent_enter()) {
            ceiling_timing timing = ceiling_begin(agent_now());
            if (active_run)
                take_sample((uintptr_t)block, size, caller);
            ceiling_end(CEILING_NATIVEMEM, timing);
            agent_leave();
        }
        own.bytes_to_go = draw_distance();
    }
    own.is_sampling = false;
    errno = saved_errno;
}

/* Inlined, so that the stack begins at the hook's caller. */
JFR_ALWAYS_INLINE void *after_allocation(void *block, size_t size)
{
    uint32_t run = atomic_load_explicit(&active_run, memory_order_relaxed);
    if (run && block && JFR_UNLIKELY((own.bytes_to_go -= (int64_t)size) < 0 || own.run != run))
        consider(block, size, CALLER_FRAME());
    return block;
}

#define REAL(function, result, ...) ((result(*)(__VA_ARGS__))imports[function].real)

static void *malloc_hook(size_t size)
{
    return after_allocation(REAL(MALLOC, void *, size_t)(size), size);
}

static void *calloc_hook(size_t count, size_t size)
{
    return after_allocation(REAL(CALLOC, void *, size_t, size_t)(count, size), count * size);
}

/* If it fails, a sampled block is taken for freed: better than a leak that is none. */
static void *realloc_hook(void *block, size_t size)
{
    before_free(block);
    return after_allocation(REAL(REALLOC, void *, void *, size_t)(block, size), size);
}

static int posix_memalign_hook(void **block, size_t alignment, size_t size)
{
    int result = REAL(POSIX_MEMALIGN, int, void **, size_t, size_t)(block, alignment, size);
    after_allocation(result == 0 ? *block : NULL, size);
    return result;
}

static void *aligned_alloc_hook(size_t alignment, size_t size)
{
    return after_allocation(REAL(ALIGNED_ALLOC, void *, size_t, size_t)(alignment, size), size);
}

static void *memalign_hook(size_t alignment, size_t size)
{
    return after_allocation(REAL(MEMALIGN, void *, size_t, size_t)(alignment, size), size);
}

static void free_hook(void *block)
{
    before_free(block);
    REAL(FREE, void, void *)(block);
}

/* An exception passes through these, so they hold nothing during the real call. */
#define DEFINE_NEW_HOOK(symbol)                                                                    \
    static void *hook##symbol(size_t size, uintptr_t second, uintptr_t third)                      \
    {                                                                                              \
        return after_allocation(                                                                   \
            REAL(OPERATOR##symbol, void *, size_t, uintptr_t, uintptr_t)(size, second, third),     \
            size);                                                                                 \
    }

#define DEFINE_DELETE_HOOK(symbol)                                                                 \
    static void hook##symbol(void *block, uintptr_t second, uintptr_t third)                       \
    {                                                                                              \
        before_free(block);                                                                        \
        REAL(OPERATOR##symbol, void, void *, uintptr_t, uintptr_t)(block, second, third);          \
    }

EACH_NEW(DEFINE_NEW_HOOK)
EACH_DELETE(DEFINE_DELETE_HOOK)

/* A block of a library's own allocator is not sampled, as its free would not be seen. */
static uintptr_t first_call(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                            const native_lazy_slot *lazy)
{
    ptrdiff_t function = lazy->import - imports;
    bool is_free = function == FREE || function >= FIRST_DELETE;
    if (is_free || function == REALLOC)
        before_free((void *)first);
    uintptr_t result;
    if (!native_lazy_call(lazy, (uintptr_t[]){first, second, third, fourth}, &result) || is_free)
        return result;
    if (function == POSIX_MEMALIGN)
        after_allocation((int)result == 0 ? *(void **)first : NULL, third);
    else if (function == CALLOC)
        after_allocation((void *)result, first * second);
    else
        after_allocation((void *)result,
                         function == MALLOC || function >= FIRST_NEW ? first : second);
    return result;
}

#define IMPORT(text, function)                                                                     \
    {                                                                                              \
        .name = (text), .hook = (native_function)(function), .first_call = first_call,             \
        .is_given_by_dlsym = true                                                                  \
    }
#define C_IMPORT(function) IMPORT(#function, function##_hook)
#define OPERATOR_IMPORT(symbol) [OPERATOR##symbol] = IMPORT(#symbol, hook##symbol),

static native_import imports[FUNCTION_COUNT] = {[MALLOC] = C_IMPORT(malloc),
                                                [CALLOC] = C_IMPORT(calloc),
                                                [REALLOC] = C_IMPORT(realloc),
                                                [POSIX_MEMALIGN] = C_IMPORT(posix_memalign),
                                                [ALIGNED_ALLOC] = C_IMPORT(aligned_alloc),
                                                [MEMALIGN] = C_IMPORT(memalign),
                                                [FREE] = C_IMPORT(free),
                                                EACH_NEW(OPERATOR_IMPORT)
                                                    EACH_DELETE(OPERATOR_IMPORT)};

static const native_library *definer_of(size_t function)
{
    return native_library_at((uintptr_t)native_global_definition(imports[function].name));
}

/* The C++ library's operators call malloc and free, and are seen there. Those of jemalloc and
 * tcmalloc do not, or not always: so they get hooks, and their library's own calls get none. */
static void hook_allocator(void)
{
    const native_library *allocator = definer_of(MALLOC);
    bool has_operators = allocator && definer_of(FIRST_NEW) == allocator;
    for (size_t function = 0; has_operators && function < FUNCTION_COUNT; function++) {
        if (!imports[function].real && definer_of(function) == allocator) {
            imports[function].spares_definer = true;
            native_imports_hook(&imports[function], 1);
        }
    }
    native_imports_hook(imports, FIRST_NEW);
}

static const char *library_with(uintptr_t code)
{
    const native_library *library = native_library_at(code);
    return library ? library->path : "another tool";
}

static bool wanted(const agent_options *options)
{
    return options->nativemem_bytes != AGENT_OFF;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    static uint32_t runs;
    /* Two tools that each go on top of the other's hooks can end up calling each other for ever. */
    uintptr_t other_hook;
    if (native_imports_taken(imports, FIRST_NEW, &other_hook))
        return jfr_fail(err, JFR_UNSUPPORTED, "nativemem cannot start: %s has hooked the allocator",
                        library_with(other_hook));
    blocks_clear(&sampled);
    slots_taken = 0;
    check_hooks_at = agent_now() + AGENT_SECOND;
    interval_bytes = agent_recording_options(recording)->nativemem_bytes;
    hook_allocator();
    active_run = ++runs;
    return JFR_OK;
}

static void check_hooks(void)
{
    uintptr_t other_hook;
    size_t taken = native_imports_taken(imports, FIRST_NEW, &other_hook);
    check_hooks_at = agent_now() + AGENT_SECOND;
    if (taken <= slots_taken)
        return;
    if (slots_taken == 0)
        agent_log(
            "%s has hooked the allocator: nativemem may miss blocks, and show freed ones as leaks",
            library_with(other_hook));
    agent_count_lost("nativemem", "hooks replaced by another tool", taken - slots_taken);
    slots_taken = taken;
}

static void drain(agent_recording *recording)
{
    (void)recording;
    if (agent_now() >= check_hooks_at)
        check_hooks();
}

static void deactivate(void)
{
    active_run = 0;
}

static void stop(agent_recording *recording)
{
    (void)recording;
    deactivate();
    check_hooks();
}

const agent_engine agent_nativemem_engine = {
    .wanted = wanted,
    .start = start,
    .drain = drain,
    .stop = stop,
    .forked = deactivate,
};

/* The inside of a leak analysis. Strings, stacks and paths are numbers in its tables, where 0 is
 * the empty one. Running out of memory sets `failed` and gives entry 0. */
#ifndef JFRKIT_ANALYSIS_LEAKS_ANALYSIS_H
#define JFRKIT_ANALYSIS_LEAKS_ANALYSIS_H

#include "analysis/leaks/leaks.h"
#include "analysis/leaks/trend.h"
#include "dataset/stacks.h"

enum {
    MAX_PATH_LINKS = 256, /* HotSpot and our agent write at most 200. */
    /* Even if none of ten samples is new, a quarter of the objects may be, at 95% confidence. */
    MIN_SAMPLES_FOR_STABLE = 10,
};

/* The sources of KIND_LIVE. The catalog ranks and names them. */
typedef enum {
    LIVE_AGENT,
    LIVE_DATADOG,
    LIVE_ASYNC_PROFILER,
    LIVE_JDK,
    LIVE_SOURCE_COUNT,
} live_source;

typedef enum {
    ORIGIN_CORE, /* Collections, strings and the like, which allocate and hold for others. */
    ORIGIN_LIBRARY,
    ORIGIN_APPLICATION,
} code_origin;

typedef struct {
    uint32_t method : 30, origin : 2;
    int32_t line; /* 0 if unknown. */
} leak_frame;

typedef enum {
    STEP_ROOT,
    STEP_STATIC,
    STEP_FIELD,
    STEP_CORE, /* Inside an array or a core class, or a stretch that the JVM left out. */
    STEP_LINK, /* From an object to another of its class. */
} step_kind;

typedef struct {
    uint32_t kind, text;
    uint32_t detail;  /* A root's thread, or the ThreadLocal of an entry, if known. */
    uint32_t repeats; /* Of a link. */
    uint32_t is_in_collection;
} path_step;

/* A part of a path that may be the holder: see holders.c. Objects are known by where the chunk has
 * them. */
typedef struct {
    uint64_t owner, held, held_class;
    uint32_t sample, step;
    uint32_t width; /* Of its largest array or list. */
} path_stretch;

typedef enum {
    HOLDER_PLAIN,
    HOLDER_CLASS_LOADERS,
    HOLDER_THREAD_LOCAL,
    HOLDER_LISTENERS,
    HOLDER_SESSIONS,
    HOLDER_QUEUE,
    HOLDER_DIRECT_BUFFERS,
} holder_kind;

typedef struct {
    int64_t snapshot_ns, allocated_ns;
    int64_t identity[2];  /* The same in every snapshot that holds the object. */
    int64_t size, weight; /* 0 if not recorded. */
    uint32_t source, stream, chunk;
    uint32_t class_name; /* As the JVM gave it. */
    uint32_t stack, path;
    uint32_t holder, holder_step; /* Its name, and its place in the path. */
    holder_kind kind;
    bool is_existing; /* Older than the recording, so it has no stack and no age. */
    bool is_direct;   /* Its size and weight are native bytes. */

    /* Set by the ranking. */
    uint32_t process, object, site, group;
    bool has_died;
} leak_sample;

typedef enum {
    SEARCH_UNKNOWN, /* None, or its end was not recorded. */
    SEARCH_COMPLETE,
    SEARCH_OUT_OF_TIME,
    SEARCH_OUT_OF_MEMORY,
    SEARCH_FAILED,
} search_end;

/* A snapshot that an agent announced, which may hold no sample. What was not recorded is 0. */
typedef struct {
    int64_t time_ns, search_ns;
    int64_t heap_used, heap_after_gc, heap_max, heap_reached, direct_used;
    uint32_t stream, reason;
    search_end search;
    bool roots_cut_short, is_heap_full, is_uncollected;
} snapshot_mark;

/* What a stream's settings say that advice depends on. */
typedef struct {
    bool has_live, has_roots, has_existing, has_evidence, has_collector, is_shenandoah;
} leak_settings;

typedef struct {
    int64_t time_ns;
    uint64_t samples;
    double amount; /* On the heap. */
    int64_t direct_used;
    bool has_search;
} leak_snapshot;

typedef struct {
    int64_t pid, start_ns;
    live_source source;
    size_t first_snapshot, snapshot_count; /* At most MAX_SNAPSHOTS, the latest among them. */
    size_t snapshots_taken;
    bool has_paths, has_weights;
    int64_t searched_ns;  /* Of the latest search that gave paths. */
    int64_t youngest_ns;  /* When the last of its samples was allocated. */
    int64_t judged_ns;    /* Later snapshots are left out. */
    snapshot_mark latest; /* Zeroed unless the source is the agent. */
    leak_settings settings;
    const char *doubt;        /* As in leak_verdict, but whatever the other JVMs have. */
    uint32_t jvm;             /* Its number in the dataset. */
    int64_t direct_at_search; /* By the JVM's count, */
    double direct_amount;     /* and by the samples. */
} leak_process;

typedef enum {
    REACH_HELD,
    REACH_NOT_SEARCHED,
    REACH_NOT_REACHED,    /* By a search that may have been cut short. */
    REACH_NO_STRONG_PATH, /* By a complete one. */
} reach;

/* A group's objects of one class and site. */
typedef struct {
    double amount;
    uint64_t samples;
    uint32_t site, class_name, stack, stack_count, path, holder_step;
    bool is_existing;
} leak_content;

/* The objects of one holder, or else of one site, in each process's latest snapshot. */
typedef struct {
    trend_kind trend;
    bool by_snapshots, turns_over;
    reach reach;
    uint32_t holder, holder_step;
    holder_kind kind;
    size_t first_content, content_count; /* Largest first. */
    double existing_amount;
    double amount, growth_per_minute;
    uint64_t samples;
    int64_t weight, size;
    int64_t youngest_ns, median_age_ns, oldest_ns;
    uint32_t class_name, stack, path; /* The usual stack, and the shortest path. */
    uint32_t stack_count, process_count;
    uint32_t order; /* Of appearance, to break ties. */
    /* The process that has most of the group, and the group's samples there. */
    uint32_t process;
    double amount_in_process;
    size_t first_sample, sample_count;
} leak_group;

struct leak_analysis {
    leak_options options;
    jfr_visitor visitor;
    jfr_interner strings, stacks, paths;
    JFR_VEC(leak_sample) samples;
    JFR_VEC(snapshot_mark) marks;
    JFR_VEC(leak_settings) settings; /* By stream. */
    uint32_t chunk_count;

    /* For the chunk that is being read. */
    jfr_idmap methods, known_stacks, known_steps;
    stack_layout layout; /* Without a type until the first stack. */
    stack_frames stored_frames;
    JFR_VEC(leak_frame) frames;
    JFR_VEC(path_stretch) stretches; /* Those of one sample together, the lowest first. */
    jfr_buffer text;
    uint64_t links_left;

    JFR_VEC(leak_process) processes;
    JFR_VEC(leak_snapshot) snapshots;
    JFR_VEC(leak_group) groups; /* Best first. */
    JFR_VEC(leak_content) contents;
    JFR_VEC(uint32_t) notes;
    const char *doubt;     /* See leak_verdict. */
    bool weighted, sized;  /* Of every process. Amounts are bytes if weighted, otherwise samples. */
    uint64_t sample_count; /* In the latest snapshots. */
    bool failed;
};

/* Very long text is cut. */
uint32_t leaks_add_string(leak_analysis *analysis, jfr_string text);
uint32_t leaks_intern(leak_analysis *analysis, jfr_interner *table, const void *key, size_t size);

/* Of a class name with dots. */
code_origin origin_of(const leak_analysis *analysis, jfr_string class_name);

uint32_t read_stack(leak_analysis *analysis, jfr_value trace);
/* For the sample that is about to be added. */
uint32_t read_path(leak_analysis *analysis, jfr_value object, jfr_value root);
/* For the samples of the chunk that has been read. */
void find_holders(leak_analysis *analysis);

/* Keeps each process's best source, and lists its snapshots. Leaves the samples in the order of
 * their processes. */
void choose_snapshots(leak_analysis *analysis, const stream_table *streams, int64_t from_ns,
                      int64_t to_ns);
void rank_groups(leak_analysis *analysis);
void form_groups(leak_analysis *analysis);
uint32_t display_name(leak_analysis *analysis, uint32_t class_name);
void describe_groups(leak_analysis *analysis);
void add_note(leak_analysis *analysis, const char *format, ...) JFR_PRINTF(2, 3);
void add_advice(leak_analysis *analysis, const stream_table *streams);

/* Of the heap that the JVMs used, from 0 to 1; negative if that is not known. */
double explained_share(const leak_analysis *analysis);

/* What the group amounts to in each snapshot of the group's process. */
void history_of(const leak_analysis *analysis, const leak_group *group, double *amounts);

const char *live_source_name(live_source source);
bool live_source_ranks_above(live_source source, live_source other);

static inline jfr_string leaks_string(const leak_analysis *analysis, uint32_t index)
{
    return jfr_interner_key(&analysis->strings, index);
}

typedef struct {
    const leak_frame *frames; /* Leaf first. */
    size_t depth;
} leak_stack;

static inline leak_stack leaks_stack(const leak_analysis *analysis, uint32_t index)
{
    jfr_string bytes = jfr_interner_key(&analysis->stacks, index);
    return (leak_stack){(const void *)bytes.data, bytes.size / sizeof(leak_frame)};
}

/* The first frame from the leaf that is of at least this origin, or else the depth. */
size_t first_frame_from(leak_stack stack, code_origin origin);

typedef struct {
    const path_step *steps; /* The root first. */
    size_t length;
    size_t anchor; /* The last static field, or else the root. */
} leak_path;

leak_path leaks_path(const leak_analysis *analysis, uint32_t index);

static inline double amount_of(const leak_analysis *analysis, const leak_sample *sample)
{
    return analysis->weighted ? (double)sample->weight : 1;
}

static inline const leak_snapshot *latest_snapshot(const leak_analysis *analysis, uint32_t process)
{
    const leak_process *owner = &analysis->processes.items[process];
    return &analysis->snapshots.items[owner->first_snapshot + owner->snapshot_count - 1];
}

static inline bool is_in_latest(const leak_analysis *analysis, const leak_sample *sample)
{
    return sample->snapshot_ns == latest_snapshot(analysis, sample->process)->time_ns;
}

static inline bool is_leak(const leak_group *group)
{
    return group->trend == TREND_GROWING && group->reach != REACH_NO_STRONG_PATH;
}

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

#endif

/* The inside of a leak analysis. Strings, stacks and paths are numbers in its tables, where 0 is
 * the empty one. Running out of memory sets `failed` and gives entry 0. */
#ifndef JFRKIT_ANALYSIS_LEAKS_ANALYSIS_H
#define JFRKIT_ANALYSIS_LEAKS_ANALYSIS_H

#include "analysis/leaks/leaks.h"
#include "analysis/leaks/trend.h"
#include "dataset/stacks.h"

enum {
    MAX_PATH_LINKS = 256, /* HotSpot and our agent write at most 200. */
    MIN_SAMPLES_TO_GROW = 3,
};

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
    uint32_t thread_name; /* Of a root, if it has one. */
    uint32_t repeats;     /* Of a link. */
} path_step;

typedef struct {
    int64_t snapshot_ns, allocated_ns;
    int64_t identity[2];  /* The same in every snapshot that holds the object. */
    int64_t size, weight; /* 0 if not recorded. */
    uint32_t source, stream, chunk;
    uint32_t class_name; /* As the JVM gave it. */
    uint32_t stack, path;
    uint32_t process, site, group; /* Set by the ranking. */
} leak_sample;

/* A snapshot that an agent announced, which may hold no sample. */
typedef struct {
    int64_t time_ns;
    uint32_t stream;
    bool roots_cut_short;
} snapshot_mark;

typedef struct {
    int64_t time_ns;
    uint64_t samples;
    double amount;
} leak_snapshot;

typedef struct {
    int64_t pid, start_ns;
    live_source source;
    size_t first_snapshot, snapshot_count; /* At most MAX_SNAPSHOTS, the latest among them. */
    size_t snapshots_taken;
    bool has_paths, has_weights;
    int64_t searched_ns; /* The latest snapshot with paths. */
} leak_process;

/* The objects of one site and holder in each process's latest snapshot. */
typedef struct {
    trend_kind trend;
    bool by_snapshots;
    bool unreached; /* The search for roots found none of them. */
    double amount, growth_per_minute;
    uint64_t samples;
    int64_t weight, size;
    int64_t youngest_ns, median_age_ns, oldest_ns;
    uint32_t class_name, stack, path; /* The usual stack, and the shortest path. */
    uint32_t stack_count, process_count;
    uint32_t order; /* Of appearance, to break ties. */
    /* The process that has most of the group, and the site's samples there. */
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
    uint32_t chunk_count;

    /* For the chunk that is being read. */
    jfr_idmap methods, known_stacks, known_steps;
    stack_layout layout; /* Without a type until the first stack. */
    stack_frames stored_frames;
    JFR_VEC(leak_frame) frames;
    jfr_buffer text;
    uint64_t links_left;

    JFR_VEC(leak_process) processes;
    JFR_VEC(leak_snapshot) snapshots;
    JFR_VEC(leak_group) groups; /* Best first. */
    JFR_VEC(uint32_t) notes;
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
uint32_t read_path(leak_analysis *analysis, jfr_value object, jfr_value root);

/* Keeps each process's best source, and lists its snapshots. Leaves the samples in the order of
 * their processes. */
void choose_snapshots(leak_analysis *analysis, const stream_table *streams, int64_t from_ns,
                      int64_t to_ns);
void rank_groups(leak_analysis *analysis);
void describe_groups(leak_analysis *analysis);
void add_note(leak_analysis *analysis, const char *format, ...) JFR_PRINTF(2, 3);
void add_advice(leak_analysis *analysis, const stream_table *streams);

/* What the group's site amounts to in each snapshot of the group's process. */
void history_of(const leak_analysis *analysis, const leak_group *group, double *amounts);

const char *live_source_name(live_source source);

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

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

#endif

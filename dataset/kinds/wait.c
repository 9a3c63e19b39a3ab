/* Waiting: the time for which threads that had work to do were held up.
 *
 * The same park on a queue is a worker's idleness or a request's wait for a pooled connection, and
 * only the stack tells which. Where it leaves doubt the wait counts: a user can exclude a stack
 * that is shown, but cannot find one that is not. */
#include "base/macros.h"
#include "dataset/catalog.h"

typedef struct {
    const char *class_name, *method; /* The class's name ends so. */
} known_frame;

/* Whatever waits below these is waiting for its next task. */
static const known_frame idle_frames[] = {
    {"ThreadPoolExecutor", "getTask"}, /* The JDK's, and Tomcat's copy. */
    {"ForkJoinPool", "awaitWork"},
    {"ReferenceQueue", "remove"},
    {"StandardServer", "await"},                      /* Tomcat */
    {"QueuedThreadPool$Runner", "idleJobPoll"},       /* Jetty */
    {"QueuedThreadPool", "idleJobPoll"},              /* Jetty 9 */
    {"$ReservedThread", "reservedWait"},              /* Jetty */
    {"$ReservedThread", "waitForTask"},               /* Jetty 12 */
    {"EventExecutor", "takeTask"},                    /* Netty */
    {"HashedWheelTimer$Worker", "waitForNextTick"},   /* Netty */
    {"EnhancedQueueExecutor$PoolThreadNode", "park"}, /* Undertow, Quarkus */
    {"CoroutineScheduler$Worker", "park"},            /* Kotlin */
    {"ForkJoinPool", "scan"},                         /* Akka's and Scala's copies */
    {"LightArrayRevolverScheduler", "waitNanos"},     /* Akka */
    {"ProcessingSequenceBarrier", "waitFor"},         /* The disruptor, as in Log4j */
};

/* A park below these is inside a sleep or a read that has an event of its own. */
static const known_frame enclosing_frames[] = {
    {"VirtualThread", "sleepNanos"},
    {"NioSocketImpl", "read"},
    {"NioSocketImpl", "write"},
};

static bool is_among(named_frame frame, const known_frame *known, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (jfr_string_is(frame.method, known[at].method) &&
            jfr_string_ends_with(frame.class_name, known[at].class_name))
            return true;
    }
    return false;
}

/* Not the JDK's, a lambda's generated class or a C function. */
static bool is_program_code(named_frame frame)
{
    return frame.class_name.size > 0 && !class_is_of_jdk(frame.class_name) &&
           !jfr_string_contains(frame.class_name, "$$Lambda");
}

static bool is_entry_point(named_frame frame)
{
    return jfr_string_is(frame.method, "run") || jfr_string_is(frame.method, "main") ||
           jfr_string_starts_with(frame.method, "lambda$");
}

static bool runs_a_task(named_frame frame)
{
    return jfr_string_is(frame.method, "runWorker") || jfr_string_is(frame.method, "doExec") ||
           jfr_string_ends_with(frame.class_name, "VirtualThread");
}

static bool wait_is_idle(const listed_event *event, jfr_string leaf, named_stack stack)
{
    bool is_park = strcmp(event->leaf, "park") == 0, is_task = false;
    size_t program_frames = 0;
    named_frame caller = {0};
    for (const named_frame *frame = stack.frames; frame < stack.frames + stack.depth; frame++) {
        if (is_among(*frame, idle_frames, JFR_COUNT_OF(idle_frames)) ||
            (is_park && is_among(*frame, enclosing_frames, JFR_COUNT_OF(enclosing_frames))))
            return true;
        if (is_program_code(*frame) && program_frames++ == 0)
            caller = *frame;
        is_task |= runs_a_task(*frame);
    }
    bool is_contention = strcmp(event->leaf, "monitor") == 0 || (is_park && blocker_is_lock(leaf));
    if (is_contention || stack.truncated || stack.depth == 0 ||
        jfr_string_starts_with(leaf, "[file"))
        return false;
    /* The JDK's own threads: timers, cleaners, keep-alives. */
    if (program_frames == 0)
        return true;
    /* A thread that waits in its outermost method is between two rounds of its loop. */
    return program_frames == 1 && is_entry_point(caller) && !is_task &&
           !jfr_string_starts_with(leaf, "[socket");
}

const kind_definition kind_wait = {
    .name = "wait",
    .title = "Waiting",
    .help = "Time for which threads doing work were held up, by cause",
    .count_type = "waits",
    .total_type = "wait_duration",
    .unit = UNIT_NANOSECONDS,
    .on_request = true,
    .shows_totals = true,
    .events =
        {
            {"jdk.JavaMonitorEnter", "duration", "monitor", {"monitorClass"}},
            {"jdk.JavaMonitorWait", "duration", "monitor wait", {"monitorClass"}},
            {"jdk.ThreadPark", "duration", "park", {"parkedClass"}},
            {"jdk.ThreadSleep", "duration", "sleep", {NULL}},
            {"jdk.SocketRead", "duration", "socket read", {"host", "address"}},
            {"jdk.SocketWrite", "duration", "socket write", {"host", "address"}},
            {"jdk.FileRead", "duration", "file read", {"path"}},
            {"jdk.FileWrite", "duration", "file write", {"path"}},
            {"jdk.FileForce", "duration", "file force", {"path"}},
        },
    .is_idle = wait_is_idle,
};

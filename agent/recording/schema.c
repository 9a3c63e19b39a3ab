#include "agent/recording/schema.h"

/* clang-format off */
#define PLAIN(name_, type_, label_) {.name = (name_), .type = (type_), .label = (label_)}
#define TEXT(name_, label_) PLAIN(name_, "java.lang.String", label_)
#define NUMBER(name_, unit_, label_) \
    {.name = (name_), .type = "long", .unit = JFR_UNIT_##unit_, .label = (label_)}
#define POOLED(name_, type_, label_) \
    {.name = (name_), .type = (type_), .flags = JFR_FIELD_CONSTANT, .label = (label_)}
#define EVENT(name_, label_, category_) \
    .name = (name_), .flags = JFR_TYPE_EVENT, .label = (label_), .category = (category_)

#define PROFILING "Java Virtual Machine/Profiling"
#define APPLICATION "Java Application"
#define SAMPLE_FIELDS \
    JFR_FIELD_START_TIME, POOLED("sampledThread", "java.lang.Thread", "Thread"), \
    JFR_FIELD_STACK_TRACE, POOLED("state", "jdk.types.ThreadState", "Thread State")
#define INSTANT_FIELDS JFR_FIELD_START_TIME, JFR_FIELD_EVENT_THREAD, JFR_FIELD_STACK_TRACE
#define SPAN_FIELDS \
    JFR_FIELD_START_TIME, JFR_FIELD_DURATION, JFR_FIELD_EVENT_THREAD, JFR_FIELD_STACK_TRACE

/* async-profiler's converter decodes the events that it knows by position: add no field to them. */
const jfr_type_spec agent_schema[AGENT_TYPE_COUNT] = {
    [AGENT_ALLOCATION_SAMPLE] = {
        EVENT("jdk.ObjectAllocationSample", "Object Allocation Sample", APPLICATION),
        JFR_FIELDS(INSTANT_FIELDS,
                   POOLED("objectClass", "java.lang.Class", "Object Class"),
                   NUMBER("weight", BYTES, "Sample Weight"))},
    [AGENT_OLD_OBJECT_SAMPLE] = {
        EVENT("jdk.OldObjectSample", "Old Object Sample", PROFILING),
        JFR_FIELDS(SPAN_FIELDS,
                   NUMBER("allocationTime", TIMESTAMP_TICKS, "Allocation Time"),
                   NUMBER("objectSize", BYTES, "Object Size"),
                   NUMBER("objectAge", TIMESPAN_TICKS, "Object Age"),
                   NUMBER("lastKnownHeapUsage", BYTES, "Last Known Heap Usage"),
                   POOLED("object", "jdk.types.OldObject", "Object"),
                   PLAIN("arrayElements", "int", "Array Elements"),
                   POOLED("root", "jdk.types.OldObjectGcRoot", "GC Root"),
                   NUMBER("weight", BYTES, "Live Bytes Represented"),
                   PLAIN("sampleId", "long", "Sample Id"))},
    [AGENT_SNAPSHOT] = {
        EVENT("jfrkit.Snapshot", "Old Object Snapshot", PROFILING),
        JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION,
                   TEXT("reason", "Reason"),
                   PLAIN("survivors", "int", "Survivors"),
                   {.name = "admissionProbability", .type = "double", .unit = JFR_UNIT_FRACTION,
                    .label = "Admission Probability"},
                   NUMBER("heapUsed", BYTES, "Heap Used"),
                   PLAIN("rootsCutShort", "boolean", "Search for Roots Cut Short"),
                   NUMBER("heapMax", BYTES, "Heap Limit"),
                   NUMBER("heapAfterGc", BYTES, "Heap Used after the Latest Collection"),
                   NUMBER("directUsed", BYTES, "Direct Memory Used"),
                   NUMBER("directMax", BYTES, "Direct Memory Limit"),
                   NUMBER("searchTime", TIMESTAMP_TICKS, "Time of the Latest Search"),
                   TEXT("searchEnd", "How the Search Ended"),
                   NUMBER("searchPause", TIMESPAN_NS, "Pause of the Search"),
                   NUMBER("searchMemory", BYTES, "Memory of the Search"),
                   NUMBER("reachedBytes", BYTES, "Heap Reached by the Search"))},
    [AGENT_DIRECT_BUFFER] = {
        EVENT("jfrkit.DirectBuffer", "Direct Buffer Sample", PROFILING),
        JFR_FIELDS(JFR_FIELD_START_TIME,
                   POOLED("object", "jdk.types.OldObject", "Object"),
                   POOLED("root", "jdk.types.OldObjectGcRoot", "GC Root"),
                   NUMBER("capacity", BYTES, "Capacity"),
                   NUMBER("weight", BYTES, "Native Bytes Represented"),
                   PLAIN("sampleId", "long", "Sample Id"))},
    [AGENT_EXECUTION_SAMPLE] = {
        EVENT("jdk.ExecutionSample", "Method Profiling Sample", PROFILING),
        JFR_FIELDS(SAMPLE_FIELDS)},
    [AGENT_WALL_CLOCK_SAMPLE] = {
        EVENT("profiler.WallClockSample", "Wall Clock Sample", PROFILING),
        JFR_FIELDS(SAMPLE_FIELDS,
                   PLAIN("samples", "int", "Samples"),
                   NUMBER("timeSpan", TIMESPAN_TICKS, "Time Span"))},
    [AGENT_MALLOC] = {
        EVENT("profiler.Malloc", "Native Allocation", PROFILING),
        JFR_FIELDS(INSTANT_FIELDS,
                   NUMBER("address", ADDRESS, "Address"),
                   NUMBER("size", BYTES, "Weighted Size"))},
    [AGENT_FREE] = {
        EVENT("profiler.Free", "Native Free", PROFILING),
        JFR_FIELDS(INSTANT_FIELDS, NUMBER("address", ADDRESS, "Address"))},
    [AGENT_MONITOR_ENTER] = {
        EVENT("jdk.JavaMonitorEnter", "Java Monitor Blocked", APPLICATION),
        JFR_FIELDS(SPAN_FIELDS,
                   POOLED("monitorClass", "java.lang.Class", "Monitor Class"),
                   POOLED("previousOwner", "java.lang.Thread", "Previous Monitor Owner"),
                   NUMBER("address", ADDRESS, "Monitor Address"))},
    [AGENT_THREAD_PARK] = {
        EVENT("jdk.ThreadPark", "Java Thread Park", APPLICATION),
        JFR_FIELDS(SPAN_FIELDS,
                   POOLED("parkedClass", "java.lang.Class", "Class Parked On"),
                   NUMBER("timeout", TIMESPAN_NS, "Park Timeout"),
                   NUMBER("until", TIMESTAMP_EPOCH_MS, "Park Until"),
                   NUMBER("address", ADDRESS, "Address of Object Parked"))},
    [AGENT_ACTIVE_SETTING] = {
        EVENT("jdk.ActiveSetting", "Recording Setting", "Flight Recorder"),
        JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION, JFR_FIELD_EVENT_THREAD,
                   PLAIN("id", "long", "Event Id"),
                   TEXT("name", "Setting Name"),
                   TEXT("value", "Setting Value"))},
    [AGENT_JVM_INFORMATION] = {
        EVENT("jdk.JVMInformation", "JVM Information", "Java Virtual Machine"),
        JFR_FIELDS(JFR_FIELD_START_TIME,
                   TEXT("jvmName", "JVM Name"),
                   TEXT("jvmVersion", "JVM Version"),
                   TEXT("jvmArguments", "JVM Command Line Arguments"),
                   TEXT("jvmFlags", "JVM Settings File Arguments"),
                   TEXT("javaArguments", "Java Application Arguments"),
                   NUMBER("jvmStartTime", TIMESTAMP_EPOCH_MS, "JVM Start Time"),
                   PLAIN("pid", "long", "Process Identifier"))},
    [AGENT_LOST] = { /* Readers know the agent's chunks by this type. */
        .name = "jfrkit.Lost", .flags = JFR_TYPE_EVENT | JFR_TYPE_ALWAYS,
        .label = "Lost Samples", .category = "Flight Recorder",
        JFR_FIELDS(JFR_FIELD_START_TIME,
                   TEXT("kind", "Kind"),
                   TEXT("reason", "Reason"),
                   PLAIN("count", "long", "Count"))},
    [AGENT_BACKOFF] = {
        EVENT("jfrkit.Backoff", "Sampling Backed Off", "Flight Recorder"),
        JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION,
                   TEXT("kind", "Kind"),
                   PLAIN("factor", "long", "Largest Factor"))},
    [AGENT_CPU_CHECK] = {
        EVENT("jfrkit.CpuCheck", "CPU Time Check", "Flight Recorder"),
        JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION,
                   NUMBER("processTime", TIMESPAN_NS, "Process CPU Time"),
                   NUMBER("agentTime", TIMESPAN_NS, "Agent Threads' CPU Time"),
                   NUMBER("sampledTime", TIMESPAN_NS, "Sampled CPU Time"),
                   NUMBER("interval", TIMESPAN_NS, "Sampling Interval"))},
    [AGENT_LABEL] = {
        EVENT("jfrkit.Label", "Sample Label", PROFILING),
        JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION, JFR_FIELD_EVENT_THREAD,
                   TEXT("key", "Key"),
                   TEXT("value", "Value"))},
    [AGENT_OLD_OBJECT] = {
        .name = "jdk.types.OldObject", .label = "Old Object",
        JFR_FIELDS(NUMBER("address", ADDRESS, "Memory Address"),
                   POOLED("type", "java.lang.Class", "Java Class"),
                   TEXT("description", "Object Description"),
                   POOLED("referrer", "jdk.types.Reference", "Referrer Object"))},
    [AGENT_REFERENCE] = {
        .name = "jdk.types.Reference", .label = "Reference",
        JFR_FIELDS(POOLED("array", "jdk.types.OldObjectArray", "Array Information"),
                   POOLED("field", "jdk.types.OldObjectField", "Field Information"),
                   POOLED("object", "jdk.types.OldObject", "Object"),
                   PLAIN("skip", "int", "Skip Value"))},
    [AGENT_OLD_OBJECT_FIELD] = {
        .name = "jdk.types.OldObjectField", .label = "Old Object Field",
        JFR_FIELDS(TEXT("name", "Field"), PLAIN("modifiers", "short", "Field Modifiers"))},
    [AGENT_OLD_OBJECT_ARRAY] = {
        .name = "jdk.types.OldObjectArray", .label = "Old Object Array",
        JFR_FIELDS(PLAIN("size", "int", "Array Size"), PLAIN("index", "int", "Index"))},
    [AGENT_GC_ROOT] = {
        .name = "jdk.types.OldObjectGcRoot", .label = "GC Root",
        JFR_FIELDS(TEXT("description", "Root Description"),
                   POOLED("system", "jdk.types.OldObjectRootSystem", "System"),
                   POOLED("type", "jdk.types.OldObjectRootType", "Type"))},
    [AGENT_ROOT_SYSTEM] = {
        .name = "jdk.types.OldObjectRootSystem", .flags = JFR_TYPE_SIMPLE,
        .label = "GC Root System", JFR_FIELDS(TEXT("system", "System"))},
    [AGENT_ROOT_TYPE] = {
        .name = "jdk.types.OldObjectRootType", .flags = JFR_TYPE_SIMPLE,
        .label = "GC Root Type", JFR_FIELDS(TEXT("type", "Type"))},
};
/* clang-format on */

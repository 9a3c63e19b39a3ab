#include "agent/async_profiler.h"

#include "base/macros.h"

static const struct {
    const char *names[12], *nearest;
} lacking[] = {
    {{"collapsed", "flat", "traces", "otlp"}, "record to a .jfr file, and give jfr2flame that -o"},
    {{"flamegraph", "tree", "summary"}, "record to a .jfr file, and run jfr2flame on it"},
    {{"threads", "total", "simple", "norm", "dot", "title", "minwidth", "reverse", "inverted",
      "include", "exclude"},
     "the recording keeps everything, and jfr2flame has an option of that name"},
    {{"sig", "ann", "lib"}, "the recording has signatures, frame types and libraries"},
    {{"resume"}, "start,append goes on in the same file"},
    {{"list", "check", "version", "metrics", "meminfo"}, "status says what is being recorded"},
    {{"log", "loglevel", "quiet"}, "the agent prints only failures, and reply= takes a command's"},
    {{"server"}, "the agent opens no socket, and jfrkit record controls it"},
    {{"features"}, "cstack=vmx mixes Java and native frames, as the feature 'mixed' does"},
    {{"tlab"}, "jfrsync=+jdk.ObjectAllocationInNewTLAB records the JDK's TLAB events"},
    {{"nofree"}, "nativemem records only the frees of sampled blocks, which are few"},
    {{"trace"}, "on JDK 25, jfrsync= takes a .jfc file with a filter for jdk.MethodTrace"},
    {{"nativelock"}, "wall shows where threads wait in native code"},
    {{"nobatch"}, "wall always batches idle samples, and jfr2flame counts each of them"},
    {{"proc"}, "jfrsync records the JDK's jdk.CPULoad and jdk.SystemProcess"},
    {{"alluser", "fdtransfer"}, "event=cpu needs no perf events and no privileges"},
    {{"filter", "sched", "target-cpu", "record-cpu"},
     "every thread is sampled, and jfr2flame --threads --include chooses among them"},
    {{"signal"}, "the agent takes a signal that the program does not use"},
    {{"clock"}, "the clock is the monotonic one, or with jfrsync the JDK's"},
    {{"begin", "end", "nostop"}, "jfr2flame --from and --to choose a time afterwards"},
    {{"ttsp"}, "jfrsync=+jdk.SafepointBegin records the time to each safepoint"},
    {{"memlimit", "mcache"}, "the agent's memory has fixed bounds, and maxsize= bounds its files"},
    {{"jfropts"}, "loop= with maxsize= bounds the disk that is used"},
};

const char *agent_nearest_to_async_profilers(jfr_string option)
{
    for (size_t at = 0; at < JFR_COUNT_OF(lacking); at++) {
        for (const char *const *name = lacking[at].names; *name; name++) {
            if (jfr_string_is(option, *name))
                return lacking[at].nearest;
        }
    }
    return NULL;
}

#include "cli/record/asprof.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>

static const struct {
    const char *words[4], *nearest;
} lacking[] = {
    {{"resume"}, "start begins a new file, and jfr2flame merges files"},
    {{"list", "check"}, "--help lists the events, and start says if the JVM cannot give one"},
    {{"metrics", "meminfo"}, "see status, and jfrkit summary for what was lost"},
    {{"load", "jcmd"}, "use the JDK's jcmd"},
    {{"-g", "--sig"}, "jfr2flame --lines tells overloaded methods apart"},
    {{"-l", "--lib"}, "jfrkit print shows each native frame's library"},
    {{"-L"}, "--quiet hides the notes"},
    {{"-F"}, "--cstack vmx mixes Java and native frames, as the feature 'mixed' does"},
    {{"--tlab"}, "--jfrsync +jdk.ObjectAllocationInNewTLAB records the JDK's TLAB events"},
    {{"--nofree"}, "--nativemem records only the frees of sampled blocks, which are few"},
    {{"--trace"}, "on JDK 25, --jfrsync takes a .jfc file with a filter for jdk.MethodTrace"},
    {{"--nativelock"}, "--wall shows where threads wait in native code"},
    {{"--nobatch"}, "--wall always batches idle samples, and jfr2flame counts each of them"},
    {{"--proc"}, "--jfrsync records the JDK's jdk.CPULoad and jdk.SystemProcess"},
    {{"--all-user", "--fdtransfer"}, "-e cpu needs no perf events and no privileges"},
    {{"--sched", "--target-cpu"}, "-t separates threads, and -I chooses among them"},
    {{"--signal"}, "the agent takes a signal that the program does not use"},
    {{"--clock"}, "the clock is the monotonic one, or with --jfrsync the JDK's"},
    {{"--begin", "--end", "--nostop"}, "jfr2flame --from and --to choose a time afterwards"},
    {{"--ttsp"}, "--jfrsync +jdk.SafepointBegin records the time to each safepoint"},
    {{"--memlimit"}, "the agent's memory has fixed bounds, and --maxsize bounds its files"},
    {{"--jfropts"}, "--loop with --maxsize bounds the disk that is used"},
    {{"--libpath"}, "--agent takes the path of libjfrkit-agent.so, also in a container"},
};

jfr_status asprof_check_word(const char *word, jfr_error *err)
{
    jfr_string name = {word, strcspn(word, "=")};
    for (size_t at = 0; at < JFR_COUNT_OF(lacking); at++) {
        for (const char *const *known = lacking[at].words; *known; known++) {
            if (jfr_string_is(name, *known))
                return jfr_fail(err, JFR_INVALID, "async-profiler's %s is not supported; %s",
                                *known, lacking[at].nearest);
        }
    }
    return JFR_OK;
}

jfr_status read_frame_pattern(const char *text, void *target, jfr_error *err)
{
    jfr_buffer pattern = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '*')
            jfr_buffer_put_text(&pattern, ".*");
        else if (*at == '.' || *at == '/') /* So java.util.* finds java/util/HashMap too. */
            jfr_buffer_put_text(&pattern, "[./]");
        else
            jfr_buffer_printf(&pattern, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
    }
    const char *whole = jfr_buffer_text(&pattern);
    char *copy = pattern.failed ? NULL : strdup(whole);
    jfr_buffer_free(&pattern);
    if (copy && jfr_vec_push((option_list *)target, copy))
        return JFR_OK;
    free(copy);
    return jfr_fail_nomem(err);
}

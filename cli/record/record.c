/* jfrkit record: controls the agent in a running JVM. */
#include "cli/record/delivery.h"
#include "cli/support/cli.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#define SECOND INT64_C(1000000000)
/* If this program is killed, the agent stops by itself so much later. */
#define GRACE_NS (30 * SECOND)

typedef struct {
    const char *file, *library;
    int64_t duration_ns; /* -1: none. */
    bool live, roots, loops;
    jfr_buffer options; /* For the agent, each after a comma. */
} settings;

/* An option that the agent takes as it is, and checks. */
typedef struct {
    settings *to;
    const char *name;
} forwarded;

static jfr_status read_forwarded(const char *text, void *context, jfr_error *err)
{
    const forwarded *option = context;
    if (strchr(text, ','))
        return jfr_fail(err, JFR_INVALID, "expected one value, with no comma");
    jfr_buffer_printf(&option->to->options, ",%s=%s", option->name, text);
    option->to->loops |= strcmp(option->name, "loop") == 0;
    return JFR_OK;
}

#define FORWARD_AS(agent_name, name, letter, value, help)                                          \
    OPTION(name, letter, value, read_forwarded, forwarded, (&(forwarded){&s, agent_name}), help)
#define FORWARD(name, letter, value, help) FORWARD_AS(name, name, letter, value, help)

/* The agent's refusal of an option is wrong usage; its other refusals are failures. */
static jfr_status execute(remote *agent, jfr_buffer *command, remote_reply *reply, jfr_error *err)
{
    const char *text = jfr_buffer_text(command);
    JFR_TRY(command->failed ? jfr_fail_nomem(err) : remote_execute(agent, text, reply, err));
    if (reply->error.status == JFR_OK)
        return JFR_OK;
    bool usage =
        reply->error.status == JFR_INVALID && strncmp(text, "start", 5) == 0 && !reply->file[0];
    return jfr_fail(err, usage ? JFR_INVALID : JFR_IO, "process %d: %s", agent->jvm.pid,
                    reply->error.message);
}

static jfr_status execute_text(remote *agent, const char *text, remote_reply *reply, jfr_error *err)
{
    jfr_buffer command = {0};
    jfr_buffer_put_text(&command, text);
    jfr_status status = execute(agent, &command, reply, err);
    jfr_buffer_free(&command);
    return status;
}

static void put_start(jfr_buffer *command, settings *s, int64_t timeout_ns)
{
    /* A bare live comes first, so that --live-interval can follow it. */
    jfr_buffer_printf(command, "start%s%s%s", s->live || s->roots ? ",live" : "",
                      s->roots ? ",roots" : "", jfr_buffer_text(&s->options));
    if (s->duration_ns >= 0)
        jfr_buffer_printf(command, ",timeout=%" PRId64 "ns", timeout_ns);
}

static jfr_status start(remote *agent, settings *s, jfr_buffer *command, jfr_error *err)
{
    remote_reply reply;
    put_start(command, s, s->duration_ns);
    if (s->file)
        JFR_TRY(put_file_option(command, s->file, err));
    JFR_TRY(execute(agent, command, &reply, err));
    diagnose_note(console_listener(), "recording", "recording to %s", reply.file);
    return JFR_OK;
}

static jfr_status show_status(remote *agent, jfr_error *err)
{
    remote_reply reply;
    JFR_TRY(execute_text(agent, "status", &reply, err));
    puts(reply.error.message);
    return JFR_OK;
}

/* The agent says "wrote FILE", and after "; " what the file lacks. */
static void warn_if_incomplete(const remote_reply *reply)
{
    size_t at = strlen("wrote ") + strlen(reply->file);
    if (strlen(reply->error.message) > at && reply->error.message[at] == ';')
        diagnose_damage(console_listener(), "incomplete-recording", NULL, "%s",
                        reply->error.message + at + strlen("; "));
}

static jfr_status stop_or_dump(remote *agent, const settings *s, jfr_buffer *command,
                               jfr_error *err)
{
    remote_reply reply = {0};
    delivery output = {.staged = -1};
    if (s->file && is_page(s->file))
        JFR_TRY(execute_text(agent, "status", &reply, err));
    bool stops = strcmp(jfr_buffer_text(command), "stop") == 0;
    if (s->file)
        JFR_TRY(delivery_plan(&output, agent, s->file, reply.file, command, err));
    /* Stopping frees the recording's own file. */
    if (output.staged_name && !stops)
        JFR_TRY(cli_check_not_being_recorded(s->file, err));
    JFR_TRY(execute(agent, command, &reply, err));
    JFR_TRY(delivery_collect(&output, agent, err));
    JFR_TRY(delivery_finish(&output, agent, err));
    diagnose_note(console_listener(), "wrote", "wrote %s", s->file ? s->file : reply.file);
    warn_if_incomplete(&reply);
    return JFR_OK;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static void await_end(const target *jvm, int64_t duration_ns, const sigset_t *interruptions)
{
    int64_t began = now_ns(), left = duration_ns < 0 ? INT64_MAX : duration_ns;
    while (left > 0 && target_is_alive(jvm)) {
        struct timespec nap = {.tv_nsec = JFR_MIN(left, SECOND / 10)};
        if (sigtimedwait(interruptions, NULL, &nap) > 0)
            return;
        left = duration_ns < 0 ? left : duration_ns - (now_ns() - began);
    }
}

/* A JVM on its way out finishes the file by itself, and answers no more. */
static jfr_status stop_unless_gone(remote *agent, remote_reply *reply, jfr_error *err)
{
    jfr_status status =
        target_is_alive(&agent->jvm) ? execute_text(agent, "stop", reply, err) : JFR_END;
    for (int waited = 0; status != JFR_OK && !reply->file[0] && waited < 20; waited++) {
        if (!target_is_alive(&agent->jvm)) {
            diagnose_note(console_listener(), "process-ended", "process %d has ended",
                          agent->jvm.pid);
            return JFR_OK;
        }
        sleep_ms(100);
    }
    return status;
}

static jfr_status record_and_wait(remote *agent, settings *s, jfr_buffer *command, jfr_error *err)
{
    delivery output;
    remote_reply started, stopped = {0};
    put_start(command, s, s->duration_ns + GRACE_NS);
    JFR_TRY(delivery_plan(&output, agent, s->file, "", command, err));
    if (output.staged_name)
        JFR_TRY(cli_check_not_being_recorded(s->file, err));
    if (s->loops && output.staged_name)
        return jfr_fail(err, JFR_INVALID, "--loop needs JFR files that the JVM can write itself");
    sigset_t interruptions, former;
    sigemptyset(&interruptions);
    sigaddset(&interruptions, SIGINT);
    sigaddset(&interruptions, SIGTERM);
    sigaddset(&interruptions, SIGHUP);
    sigprocmask(SIG_BLOCK, &interruptions, &former);
    JFR_TRY(execute(agent, command, &started, err));
    jfr_status collected = delivery_collect(&output, agent, err);
    if (collected == JFR_OK) {
        diagnose_note(console_listener(), "recording", "recording process %d; Ctrl-C stops",
                      agent->jvm.pid);
        await_end(&agent->jvm, s->duration_ns, &interruptions);
    }
    sigprocmask(SIG_SETMASK, &former, NULL);
    jfr_error failure;
    jfr_status status = stop_unless_gone(agent, &stopped, &failure);
    JFR_TRY(collected);
    /* Even after a failure, what reached the file is a valid recording. */
    JFR_TRY(delivery_finish(&output, agent, err));
    if (status != JFR_OK)
        return jfr_error_copy(err, &failure);
    diagnose_note(console_listener(), "wrote", "wrote %s",
                  output.staged_name ? s->file
                  : stopped.file[0]  ? stopped.file
                                     : started.file);
    warn_if_incomplete(&stopped);
    return JFR_OK;
}

/* The action is "" for a whole recording. */
static jfr_status check_usage(const char *action, const settings *s, jfr_error *err)
{
    bool whole = !action[0], starts = strcmp(action, "start") == 0;
    bool tells = strcmp(action, "status") == 0;
    if (!whole && !starts && !tells && strcmp(action, "stop") != 0 && strcmp(action, "dump") != 0)
        return jfr_fail(err, JFR_INVALID, "'%s' is none of start, stop, dump and status", action);
    if (!whole && !starts && (s->options.size || s->live || s->roots || s->duration_ns >= 0))
        return jfr_fail(err, JFR_INVALID, "what to record is chosen at the start, not with %s",
                        action);
    if (s->duration_ns >= 0 &&
        (s->duration_ns < SECOND / 1000 || s->duration_ns > 100000000 * SECOND))
        return jfr_fail(err, JFR_INVALID, "--duration takes from 1 ms to three years");
    if (whole && !s->file)
        return jfr_fail(err, JFR_INVALID, "name the output with -f FILE");
    if (tells && s->file)
        return jfr_fail(err, JFR_INVALID, "status writes no file");
    if (starts && s->file && (is_page(s->file) || strcmp(s->file, "-") == 0))
        return jfr_fail(err, JFR_INVALID, "start needs a JFR file; give -f %s to stop or dump",
                        s->file);
    return JFR_OK;
}

static jfr_status act(const char *action, remote *agent, settings *s, jfr_error *err)
{
    jfr_buffer command = {0};
    jfr_status status;
    if (!action[0]) {
        status = record_and_wait(agent, s, &command, err);
    } else if (strcmp(action, "start") == 0) {
        status = start(agent, s, &command, err);
    } else if (strcmp(action, "status") == 0) {
        status = show_status(agent, err);
    } else {
        jfr_buffer_put_text(&command, action);
        status = stop_or_dump(agent, s, &command, err);
    }
    jfr_buffer_free(&command);
    return status;
}

static jfr_status run(cli_words words, settings *s, jfr_error *err)
{
    if (words.count < 1 || words.count > 2)
        return jfr_fail(err, JFR_INVALID, "expected the id of one process");
    const char *action = words.count == 2 ? words.items[0] : "",
               *last = words.items[words.count - 1];
    int64_t pid = 0;
    if (read_count(last, &pid, err) != JFR_OK || pid < 1 || pid > INT_MAX)
        return jfr_fail(err, JFR_INVALID, "'%s' is not the id of a process", last);
    JFR_TRY(check_usage(action, s, err));
    remote agent;
    jfr_status status = remote_open(&agent, (pid_t)pid, s->library, err);
    if (status == JFR_OK)
        status = act(action, &agent, s, err);
    remote_close(&agent);
    return status;
}

int record_command(int argc, char **argv)
{
    settings s = {.duration_ns = -1};
    const cli_option options[] = {
        OPTION_TEXT("file", 'f', "FILE", &s.file,
                    "Write this file: .jfr, .jfr.gz, .jfr.lz4, or .html for a flame graph"),
        OPTION_DURATION("duration", 'd', "SECONDS", &s.duration_ns,
                        "Stop after this time (default: at Ctrl-C, or at stop)"),
        OPTION_TEXT(
            "agent", 0, "PATH", &s.library,
            "Use this libjfrkit-agent.so (default: the one that the JVM has loaded, or else "
            "the one installed with jfrkit)"),
        OPTION_HEADING("What to record (default: CPU time)"),
        FORWARD("event", 'e', "EVENT",
                "cpu, cpu-clock (perf events), wall, alloc, lock or nativemem"),
        FORWARD("interval", 'i', "INTERVAL",
                "Between samples of that event (default for cpu: 10ms)"),
        FORWARD("alloc", 0, "BYTES", "Allocations, one sample in so many bytes, such as 512k"),
        OPTION_FLAG("live", 0, &s.live, "Objects that outlive a garbage collection"),
        OPTION_FLAG("roots", 0, &s.roots, "The same, with their paths to GC roots; pauses the JVM"),
        FORWARD("wall", 0, "TIME", "All threads, running or not, at this interval, such as 50ms"),
        FORWARD("lock", 0, "TIME", "Contended locks, at this threshold, such as 10us"),
        FORWARD("nativemem", 0, "BYTES", "malloc and free, one sample in so many bytes"),
        OPTION_HEADING("Details"),
        FORWARD_AS("live", "live-interval", 0, "BYTES",
                   "As --live, with one sample in so many bytes (default: as --alloc, or 512k)"),
        FORWARD("oldobjects", 0, "N", "Keep at most N surviving samples (default: 1024)"),
        FORWARD("snapshot", 0, "TIME", "Write the survivors this often (default: 60s)"),
        FORWARD("rootspause", 0, "TIME", "End the search for roots after this time (default: 3s)"),
        FORWARD("rootsmemory", 0, "BYTES", "Or when it uses this much memory (default: 256m)"),
        FORWARD("cstack", 0, "MODE", "Native frames: vm (default), vmx, dwarf, fp or no"),
        FORWARD("jstackdepth", 0, "N", "Keep at most N frames of a stack (default: 2048)"),
        FORWARD("chunksize", 0, "BYTES", "Begin a new chunk at this size (default: 100m)"),
        FORWARD("chunktime", 0, "TIME", "Or after this time (default: 1h)"),
        FORWARD("loop", 0, "TIME", "Begin a new file this often; FILE needs %t or %n"),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit record",
        .usage = "[options] -f FILE PID\nstart [options] PID\ndump|stop [-f FILE] PID\nstatus PID",
        .summary =
            "Profiles a running JVM. The first form waits for the end of the recording. With "
            "start it goes on in the background; dump and stop bring its file up to date, and "
            "with -f also copy it or make a flame graph of it.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit record -d 30 -f cpu.html 4242\n"
                    "  jfrkit record -d 600 --alloc 512k --live --roots -f heap.jfr 4242\n"
                    "  jfrkit record start --live -f /var/tmp/app.jfr 4242\n"
                    "  jfrkit record dump -f now.html 4242\n",
    };
    cli_words words;
    int exit_status;
    jfr_error err;
    if (cli_parse(&command, argc, argv, &words, &exit_status))
        exit_status = console_finish(run(words, &s, &err), &err);
    jfr_buffer_free(&s.options);
    return exit_status;
}

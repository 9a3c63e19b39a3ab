/* jfrkit record: controls the agent in a running JVM. */
#include "cli/record/delivery.h"
#include "cli/record/find_jvm.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#define SECOND INT64_C(1000000000)
/* If this program is killed, the agent stops by itself so much later. */
#define GRACE_NS (30 * SECOND)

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

static void put_start(jfr_buffer *command, record_settings *s, int64_t timeout_ns)
{
    /* A bare live comes first, so that --live-interval can follow it. */
    jfr_buffer_printf(command, "start%s%s%s", s->live || s->roots ? ",live" : "",
                      s->roots ? ",roots" : "", jfr_buffer_text(&s->options));
    if (s->duration_ns >= 0)
        jfr_buffer_printf(command, ",timeout=%" PRId64 "ns", timeout_ns);
}

static jfr_status start(remote *agent, record_settings *s, jfr_buffer *command, jfr_error *err)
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

/* The agent says "wrote FILE", and then after ", " what the file has, or after "; " what it lacks.
 */
static void report_written(const record_settings *s, const char *path, const remote_reply *reply)
{
    const char *message = reply->error.message;
    const char *rest = message + strnlen(message, strlen("wrote ") + strlen(reply->file));
    if (!s->format || strcmp(path, "-") != 0)
        diagnose_note(console_listener(), "wrote", "wrote %s%s", path,
                      *rest == ',' && !s->format ? rest : "");
    if (*rest == ';')
        diagnose_damage(console_listener(), "incomplete-recording", NULL, "%s",
                        rest + strlen("; "));
}

static jfr_status stop_or_dump(remote *agent, const record_settings *s, jfr_buffer *command,
                               jfr_error *err)
{
    remote_reply reply = {0};
    delivery output = {.staged = -1};
    if (s->format)
        JFR_TRY(execute_text(agent, "status", &reply, err));
    bool stops = s->action == ACTION_STOP;
    jfr_buffer_put_text(command, stops ? "stop" : "dump");
    if (s->last_ns >= 0)
        jfr_buffer_printf(command, ",last=%" PRId64 "ns", s->last_ns);
    if (s->file)
        JFR_TRY(delivery_plan(&output, agent, s, reply.file, command, err));
    /* Stopping frees the recording's own file. */
    if (output.staged_name && !stops)
        JFR_TRY(cli_check_not_being_recorded(s->file, err));
    JFR_TRY(execute(agent, command, &reply, err));
    JFR_TRY(delivery_collect(&output, agent, err));
    JFR_TRY(delivery_finish(&output, agent, err));
    bool reply_names_it = !s->file || (s->last_ns >= 0 && !output.staged_name);
    report_written(s, reply_names_it ? reply.file : s->file, &reply);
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

static jfr_status record_and_wait(remote *agent, record_settings *s, jfr_buffer *command,
                                  jfr_error *err)
{
    delivery output;
    remote_reply started, stopped = {0};
    put_start(command, s, s->duration_ns + GRACE_NS);
    JFR_TRY(delivery_plan(&output, agent, s, "", command, err));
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
    const char *own_file = stopped.file[0] ? stopped.file : started.file;
    report_written(s, output.staged_name ? s->file : own_file, &stopped);
    return JFR_OK;
}

static jfr_status act(remote *agent, record_settings *s, jfr_error *err)
{
    jfr_buffer command = {0};
    jfr_status status = s->action == ACTION_COLLECT  ? record_and_wait(agent, s, &command, err)
                        : s->action == ACTION_START  ? start(agent, s, &command, err)
                        : s->action == ACTION_STATUS ? show_status(agent, err)
                                                     : stop_or_dump(agent, s, &command, err);
    jfr_buffer_free(&command);
    return status;
}

static jfr_status run(record_settings *s, jfr_error *err)
{
    pid_t pid = 0;
    JFR_TRY(find_jvm(s->process, &pid, err));
    remote agent;
    jfr_status status = remote_open(&agent, pid, s->library, err);
    if (status == JFR_OK)
        status = act(&agent, s, err);
    remote_close(&agent);
    return status;
}

int record_command(int argc, char **argv)
{
    record_settings s;
    int exit_status;
    jfr_error err;
    if (record_settings_parse(&s, argc, argv, &exit_status))
        exit_status = console_finish(run(&s, &err), &err);
    record_settings_free(&s);
    return exit_status;
}

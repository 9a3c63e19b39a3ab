#include "agent/session/commands.h"

#include "agent/os/descriptors.h"
#include "agent/os/log.h"
#include "agent/session/jvm_discovery.h"
#include "agent/session/session.h"

#include <jfrkit/agent.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* Too large for a stack of unknown size. */
typedef struct {
    agent_options options;
    agent_outcome outcome;
} command_state;

/* A Java thread that calls in proves that the JVM has started, which spares the guessing. */
static void adopt_jvm_of_caller(void)
{
    JavaVM *vm = agent_jvm_discover();
    void *jni;
    agent_session_init_once();
    if (vm && (*vm)->GetEnv(vm, &jni, JNI_VERSION_1_6) == JNI_OK)
        agent_jvm_adopt(vm, NULL);
}

/* NULL when memory runs out. */
static command_state *execute(const char *command)
{
    command_state *state = calloc(1, sizeof *state);
    if (!state || agent_options_parse(&state->options, command, &state->outcome.error) != JFR_OK)
        return state;
    if (state->options.action == AGENT_ACTION_START)
        adopt_jvm_of_caller();
    agent_session_execute(&state->options, &state->outcome);
    return state;
}

/* Three lines: the jfr_status as a number, the recording's file, and the message. */
static bool write_reply(const char *path, const agent_outcome *outcome)
{
    agent_descriptor reply =
        agent_descriptor_open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    if (reply < 0)
        return false;
    jfr_buffer lines = {0};
    jfr_buffer_printf(&lines, "%d\n%s\n%s\n", (int)outcome->error.status, outcome->file,
                      outcome->error.message);
    bool written = agent_write_text(agent_descriptor_fd(reply), &lines);
    jfr_buffer_free(&lines);
    agent_descriptor_close(reply);
    return written;
}

jfr_status agent_run_command(const char *command)
{
    command_state *state = execute(command);
    if (!state)
        return JFR_NOMEM;
    jfr_status status = state->outcome.error.status;
    bool replied = state->options.reply[0] && write_reply(state->options.reply, &state->outcome);
    if (!replied && (status != JFR_OK || state->options.action == AGENT_ACTION_STATUS))
        agent_log("%s", state->outcome.error.message);
    free(state);
    return status;
}

jfr_status jfr_agent_execute(const char *command, jfr_agent_reply *reply, jfr_error *err)
{
    command_state *state = execute(command);
    if (!state)
        return jfr_fail_nomem(err);
    jfr_status status = jfr_error_copy(err, &state->outcome.error);
    if (reply)
        snprintf(reply->text, sizeof reply->text, "%s", state->outcome.error.message);
    free(state);
    return status;
}

jfr_status jfr_agent_start(const char *options, jfr_error *err)
{
    char *command;
    if (asprintf(&command, "start,%s", options ? options : "") < 0)
        return jfr_fail_nomem(err);
    jfr_status status = jfr_agent_execute(command, NULL, err);
    free(command);
    return status;
}

jfr_status jfr_agent_dump(jfr_error *err)
{
    return jfr_agent_execute("dump", NULL, err);
}

jfr_status jfr_agent_stop(jfr_error *err)
{
    return jfr_agent_execute("stop", NULL, err);
}

bool jfr_agent_is_recording(void)
{
    return agent_session_is_running();
}

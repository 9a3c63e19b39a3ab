/* The C API in a process with no JVM. */
#include "agent/engine/engine.h"
#include "agent/recording/state.h"
#include "base/cursor.h"
#include "base/format.h"
#include "testing/unit.h"

#include <jfrkit/agent.h>

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/jfrkit-test-XXXXXX";
static jfr_error err;

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
    (void)state;
    glob_t files;
    glob("*", 0, NULL, &files);
    for (size_t at = 0; at < files.gl_pathc; at++)
        unlink(files.gl_pathv[at]);
    globfree(&files);
    return rmdir(folder);
}

/* -1 unless the file is nothing but finished chunks. */
static int count_chunks(const char *path)
{
    static uint8_t data[1 << 18];
    FILE *file = fopen(path, "rb");
    if (!file)
        return -1;
    size_t size = fread(data, 1, sizeof data, file), at = 0;
    fclose(file);
    int count = 0;
    for (; at + JFR_HEADER_BYTES <= size && memcmp(data + at, JFR_MAGIC, 4) == 0; count++)
        at += jfr_load_big_endian(data + at + JFR_HEADER_CHUNK_SIZE, 8);
    return at == size ? count : -1;
}

static void assert_fails(const char *command, jfr_status status, const char *part)
{
    assert_int_equal(jfr_agent_execute(command, NULL, &err), status);
    if (!strstr(err.message, part))
        fail_msg("%s: %s", command, err.message);
}

static void await_end(void)
{
    for (int waited = 0; jfr_agent_is_recording(); waited++) {
        assert_true(waited < 6000);
        usleep(10000);
    }
}

__attribute__((unused)) static int status_of(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(commands_must_fit_the_state)
{
    jfr_agent_reply reply;
    assert_fails("stop", JFR_INVALID, "not recording");
    assert_fails("dump", JFR_INVALID, "not recording");
    assert_int_equal(jfr_agent_start("alloc=4k,live,file=a.jfr", &err), JFR_OK);
    assert_true(jfr_agent_is_recording());
    assert_fails("start,alloc,file=other.jfr", JFR_INVALID, "already recording to /");
    assert_int_equal(jfr_agent_execute("status", &reply, &err), JFR_OK);
    assert_non_null(strstr(reply.text, "recording alloc=4k,live=4k to /"));
    assert_int_equal(jfr_agent_dump(&err), JFR_OK);
    assert_int_equal(jfr_agent_stop(&err), JFR_OK);
    assert_int_equal(jfr_agent_execute("status", &reply, &err), JFR_OK);
    assert_string_equal(reply.text, "not recording");
    assert_int_equal(count_chunks("a.jfr"), 2);
    assert_int_equal(access("other.jfr", F_OK), -1);
}

TEST(dump_and_stop_can_copy_the_file)
{
    assert_int_equal(jfr_agent_start("alloc,file=b.jfr", &err), JFR_OK);
    assert_int_equal(jfr_agent_execute("dump,file=b1.jfr", NULL, &err), JFR_OK);
    assert_fails("dump,file=none/b.jfr", JFR_IO, "none/b.jfr");
    assert_int_equal(jfr_agent_execute("dump,file=./b.jfr", NULL, &err), JFR_OK);
    assert_int_equal(jfr_agent_execute("stop,file=b4.jfr", NULL, &err), JFR_OK);
    assert_int_equal(count_chunks("b1.jfr"), 1);
    assert_int_equal(count_chunks("b4.jfr"), 4);
    assert_int_equal(count_chunks("b.jfr"), 4);
}

TEST(a_timeout_ends_it_and_the_next_stop_hears_of_that)
{
    char name[64];
    assert_int_equal(jfr_agent_start("alloc,timeout=20ms,file=c-%p-%%.jfr", &err), JFR_OK);
    await_end();
    snprintf(name, sizeof name, "c-%d-%%.jfr", (int)getpid());
    assert_int_equal(count_chunks(name), 1);
    assert_int_equal(jfr_agent_execute("stop,file=c.jfr", NULL, &err), JFR_OK);
    assert_int_equal(count_chunks("c.jfr"), 1);
    assert_fails("stop", JFR_INVALID, "not recording");
}

TEST(a_loop_begins_new_files_where_the_first_one_is)
{
    assert_int_equal(jfr_agent_start("alloc,loop=1s,file=d-%n.jfr", &err), JFR_OK);
    assert_int_equal(chdir("/"), 0);
    char second[64];
    snprintf(second, sizeof second, "%s/d-1.jfr", folder);
    for (int waited = 0; waited < 6000 && access(second, F_OK) != 0; waited++)
        usleep(10000);
    assert_int_equal(chdir(folder), 0);
    assert_int_equal(jfr_agent_stop(&err), JFR_OK);
    assert_int_equal(count_chunks("d-0.jfr"), 1);
    assert_int_equal(count_chunks("d-1.jfr"), 1);
}

TEST(a_pipe_with_no_reader_is_refused_rather_than_waited_for)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_fails("start,alloc,file=pipe", JFR_IO, "cannot write");
}

/* ThreadSanitizer allows no new thread in the child of a process with threads. */
#ifndef __SANITIZE_THREAD__
TEST(a_child_leaves_its_parents_file_alone_and_finishes_its_own_at_exit)
{
    assert_int_equal(jfr_agent_start("alloc,file=e.jfr", &err), JFR_OK);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        bool ok = !jfr_agent_is_recording() && !agent_enter() &&
                  jfr_agent_start("alloc,file=e.jfr", &err) == JFR_IO &&
                  strstr(err.message, "another recording is writing") &&
                  jfr_agent_start("alloc,file=child.jfr.gz", &err) == JFR_OK;
        exit(!ok);
    }
    assert_int_equal(status_of(child), 0);
    assert_int_equal(jfr_agent_stop(&err), JFR_OK);
    assert_int_equal(count_chunks("e.jfr"), 1);
    struct stat compressed;
    assert_int_equal(stat("child.jfr.gz", &compressed), 0);
    assert_true(compressed.st_size > 100);
}
#endif

TEST(what_was_dropped_is_counted_with_its_reason)
{
    assert_int_equal(jfr_agent_start("alloc,file=g.jfr", &err), JFR_OK);
    agent_recording *recording = agent_enter();
    assert_non_null(recording);
    /* With no JVM there is no stack to take. */
    for (int count = 0; count < 77; count++)
        agent_post(recording, NULL, NULL, NULL, &(agent_java_event){.kind = AGENT_POST_ALLOCATION});
    agent_leave();
    assert_int_equal(jfr_agent_stop(&err), JFR_OK);
    static char data[1 << 16];
    int fd = open("g.jfr", O_RDONLY), total = 0;
    ssize_t size = read(fd, data, sizeof data);
    close(fd);
    static const char lost[] = "\3\5alloc\3\25the JVM gave no stack";
    for (const char *at = data; (at = memmem(at, (size_t)(data + size - at), lost, strlen(lost)));)
        total += *(at += strlen(lost));
    assert_int_equal(total, 77);
}

static void *start_and_stop(void *successes)
{
    for (int round = 0; round < 25; round++) {
        *(atomic_int *)successes += jfr_agent_start("alloc,file=h.jfr", NULL) == JFR_OK;
        jfr_agent_dump(NULL);
        *(atomic_int *)successes -= jfr_agent_stop(NULL) == JFR_OK;
    }
    return NULL;
}

TEST(threads_may_give_commands_at_once)
{
    pthread_t threads[4];
    atomic_int unmatched_starts = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(threads); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, start_and_stop, &unmatched_starts), 0);
    for (size_t at = 0; at < JFR_COUNT_OF(threads); at++)
        pthread_join(threads[at], NULL);
    assert_int_equal(unmatched_starts, 0);
    assert_true(count_chunks("h.jfr") >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_must_fit_the_state),
        cmocka_unit_test(dump_and_stop_can_copy_the_file),
        cmocka_unit_test(a_timeout_ends_it_and_the_next_stop_hears_of_that),
        cmocka_unit_test(a_loop_begins_new_files_where_the_first_one_is),
        cmocka_unit_test(a_pipe_with_no_reader_is_refused_rather_than_waited_for),
#ifndef __SANITIZE_THREAD__
        cmocka_unit_test(a_child_leaves_its_parents_file_alone_and_finishes_its_own_at_exit),
#endif
        cmocka_unit_test(what_was_dropped_is_counted_with_its_reason),
        cmocka_unit_test(threads_may_give_commands_at_once),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

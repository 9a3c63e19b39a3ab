/* What the program and others can do to the agent's descriptors and to its file. */
#include "agent/engine/engine.h"
#include "agent/os/descriptors.h"
#include "base/cursor.h"
#include "base/format.h"
#include "base/text.h"
#include "testing/unit.h"

#include <jfrkit/agent.h>

#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEARCHED_FDS = 2048
};

static char folder[] = "/tmp/jfrkit-test-XXXXXX";
static jfr_error err;
static jfr_agent_reply reply;

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static uint8_t contents[1 << 18];

static size_t load(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(contents, 1, sizeof contents - 1, file);
    fclose(file);
    contents[size] = 0;
    return size;
}

/* The file is not empty on the way, which the agent might see. */
static void save(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    assert_int_equal(ftruncate(fd, (off_t)strlen(text)), 0);
    close(fd);
}

static void assert_holds(const char *path, const char *text)
{
    assert_int_equal(load(path), strlen(text));
    assert_string_equal((char *)contents, text);
}

static void assert_whole_chunks(const char *path, int expected)
{
    size_t size = load(path), at = 0;
    int count = 0;
    for (; at + JFR_HEADER_BYTES <= size && memcmp(contents + at, JFR_MAGIC, 4) == 0; count++)
        at += jfr_load_big_endian(contents + at + JFR_HEADER_CHUNK_SIZE, 8);
    assert_int_equal(at, size);
    assert_int_equal(count, expected);
}

static void start(const char *options)
{
    if (jfr_agent_start(options, &err) != JFR_OK)
        fail_msg("%s", err.message);
}

static void assert_stop_says(jfr_status status, const char *ending)
{
    assert_int_equal(jfr_agent_execute("stop", &reply, &err), status);
    if (!jfr_string_ends_with(jfr_string_of(reply.text), ending))
        fail_msg("%s", reply.text);
}

/* The lowest descriptor for the file, or -1. */
static int fd_of(const char *path)
{
    struct stat wanted, found;
    for (int fd = 0; stat(path, &wanted) == 0 && fd < SEARCHED_FDS; fd++) {
        if (fstat(fd, &found) == 0 && found.st_dev == wanted.st_dev &&
            found.st_ino == wanted.st_ino)
            return fd;
    }
    return -1;
}

static void assert_succeeds(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(a_descriptor_that_the_program_replaces_is_neither_written_nor_closed)
{
    save("own", "mine");
    int own = open("own", O_WRONLY | O_APPEND);
    start("alloc,file=a.jfr");
    int taken = fd_of("a.jfr");
    assert_true(taken > 255); /* Shells use up to that. */
    /* Directly, here and below, since ThreadSanitizer would report the race that is meant. */
    assert_int_equal(syscall(SYS_dup3, own, taken, 0), taken);
    assert_int_equal(jfr_agent_dump(&err), JFR_OK);
    assert_stop_says(JFR_OK, "/a.jfr");
    assert_int_equal(close(taken), 0);
    close(own);
    assert_holds("own", "mine");
    assert_whole_chunks("a.jfr", 2);
}

TEST(the_programs_descriptor_for_the_same_file_is_not_ours)
{
    agent_descriptor held = agent_descriptor_open("/dev/null", O_WRONLY);
    int fd = agent_descriptor_fd(held), own = open("/dev/null", O_WRONLY | O_CLOEXEC);
    assert_int_equal(dup3(own, fd, O_CLOEXEC), fd);
    assert_int_equal(agent_descriptor_fd(held), -1);
    agent_descriptor_close(held);
    assert_int_equal(close(fd), 0);
    close(own);
}

TEST(a_closed_descriptor_is_opened_again_and_locked_again)
{
    start("alloc,file=b.jfr");
    assert_int_equal(chdir("/"), 0);
    char path[64];
    snprintf(path, sizeof path, "%s/b.jfr", folder);
    assert_int_equal(syscall(SYS_close, fd_of(path)), 0);
    assert_int_equal(jfr_agent_dump(&err), JFR_OK);
    assert_int_equal(chdir(folder), 0);
    int other = open("b.jfr", O_RDONLY);
    assert_int_equal(flock(other, LOCK_EX | LOCK_NB), -1);
    close(other);
    assert_stop_says(JFR_OK, "/b.jfr");
    assert_whole_chunks("b.jfr", 2);
}

TEST(a_forked_child_keeps_no_descriptor)
{
    start("alloc,file=c.jfr");
    assert_true(fd_of("c.jfr") >= 0);
    pid_t child = fork();
    if (child == 0)
        _exit(fd_of("c.jfr") != -1);
    assert_succeeds(child);
    assert_stop_says(JFR_OK, "/c.jfr");
    assert_int_equal(fd_of("c.jfr"), -1);
}

static void *use_own_table(void *had_file)
{
    agent_descriptors_unshare();
    *(bool *)had_file = fd_of("shared") >= 0;
    agent_descriptor file = agent_descriptor_open("shared", O_WRONLY);
    bool written = write(agent_descriptor_fd(file), "b", 1) == 1;
    return agent_descriptor_close(file) && written ? had_file : NULL;
}

TEST(a_thread_with_its_own_table_leaves_the_programs_alone)
{
    save("shared", "a");
    int own = open("shared", O_RDONLY);
    bool had_file;
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, use_own_table, &had_file), 0);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_int_equal(close(own), 0);
    assert_holds("shared", "b");
    /* Without close_range it shares the table. */
    assert_int_equal(had_file, syscall(SYS_close_range, ~0u, ~0u, 0) != 0);
}

TEST(an_emptied_file_begins_again)
{
    start("alloc,file=d.jfr");
    assert_int_equal(jfr_agent_dump(&err), JFR_OK);
    save("d.jfr", "");
    assert_stop_says(JFR_OK, "are not in it, as the file was emptied while recording");
    assert_whole_chunks("d.jfr", 1);
}

TEST(a_removed_file_is_made_again_without_a_command)
{
    start("alloc,file=e.jfr");
    assert_int_equal(unlink("e.jfr"), 0);
    for (int waited = 0; access("e.jfr", F_OK) != 0; waited++) {
        assert_true(waited < 6000);
        usleep(10000);
    }
    assert_stop_says(JFR_OK, "was removed or replaced while recording");
    assert_whole_chunks("e.jfr", 1);
}

TEST(a_moved_file_is_finished_and_a_new_one_takes_its_place)
{
    start("alloc,file=f.jfr");
    assert_int_equal(rename("f.jfr", "moved.jfr"), 0);
    assert_stop_says(JFR_OK, "was moved while recording");
    assert_whole_chunks("moved.jfr", 1);
    assert_whole_chunks("f.jfr", 1);
}

TEST(a_file_whose_folder_is_moved_is_followed)
{
    assert_int_equal(mkdir("before", 0700), 0);
    start("alloc,file=before/g.jfr");
    assert_int_equal(rename("before", "after"), 0);
    assert_stop_says(JFR_OK, "/after/g.jfr");
    assert_whole_chunks("after/g.jfr", 2);
}

TEST(a_removed_folder_ends_the_recording_with_an_error)
{
    assert_int_equal(mkdir("gone", 0700), 0);
    start("alloc,file=gone/h.jfr");
    while (rmdir("gone") != 0)
        assert_int_equal(unlink("gone/h.jfr"), 0);
    assert_stop_says(JFR_IO, "No such file or directory");
}

TEST(anothers_file_under_the_name_is_left_alone)
{
    start("alloc,file=i.jfr");
    save("theirs", "put in its place");
    assert_int_equal(rename("theirs", "i.jfr"), 0);
    assert_int_equal(jfr_agent_execute("status", &reply, &err), JFR_OK);
    assert_non_null(strstr(reply.text, "/i-1.jfr"));
    save("i-1.jfr", "written over it");
    assert_stop_says(JFR_OK, "while recording");
    assert_holds("i.jfr", "put in its place");
    assert_holds("i-1.jfr", "written over it");
    *strchr(reply.text, ';') = '\0';
    assert_whole_chunks(reply.text + strlen("wrote "), 1);
}

TEST(a_start_that_fails_leaves_what_was_there)
{
    save("j.jfr", "last week's");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
    jfr_status onto_old = jfr_agent_start("alloc,file=j.jfr", &err);
    jfr_status onto_new = jfr_agent_start("alloc,file=k.jfr", &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(onto_old, JFR_IO);
    assert_int_equal(onto_new, JFR_IO);
    assert_holds("j.jfr", "last week's");
    assert_int_equal(access("k.jfr", F_OK), -1);
}

TEST(the_room_that_a_start_asks_for_is_enough)
{
    save("l.jfr", "last week's");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){8 << 10, usual.rlim_max});
    jfr_status status = jfr_agent_start("alloc,live,file=l.jfr", &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, JFR_OK);
    assert_stop_says(JFR_OK, "/l.jfr");
}

TEST(a_copy_beyond_the_size_limit_raises_no_signal)
{
    start("alloc,timeout=1ms,file=m.jfr");
    while (jfr_agent_is_recording())
        usleep(1000);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
    jfr_status status = jfr_agent_execute("stop,file=copy.jfr", NULL, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, JFR_IO);
}

TEST(a_pipe_whose_reader_has_gone_raises_no_signal)
{
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    start("alloc,file=pipe");
    close(reader);
    assert_stop_says(JFR_IO, "Broken pipe");
}

TEST(a_message_raises_no_signal_and_goes_into_no_file_of_the_programs)
{
    pid_t child = fork();
    if (child == 0) {
        int ends[2];
        signal(SIGPIPE, SIG_DFL);
        if (pipe(ends) != 0 || close(ends[0]) != 0 || dup2(ends[1], STDERR_FILENO) < 0)
            _exit(1);
        agent_log("to nobody");
        dup3(open("data", O_WRONLY | O_CREAT, 0600), STDERR_FILENO, O_CLOEXEC);
        agent_log("not into the data");
        _exit(0);
    }
    assert_succeeds(child);
    assert_holds("data", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_descriptor_that_the_program_replaces_is_neither_written_nor_closed),
        cmocka_unit_test(the_programs_descriptor_for_the_same_file_is_not_ours),
        cmocka_unit_test(a_closed_descriptor_is_opened_again_and_locked_again),
        cmocka_unit_test(a_forked_child_keeps_no_descriptor),
        cmocka_unit_test(a_thread_with_its_own_table_leaves_the_programs_alone),
        cmocka_unit_test(an_emptied_file_begins_again),
        cmocka_unit_test(a_removed_file_is_made_again_without_a_command),
        cmocka_unit_test(a_moved_file_is_finished_and_a_new_one_takes_its_place),
        cmocka_unit_test(a_file_whose_folder_is_moved_is_followed),
        cmocka_unit_test(a_removed_folder_ends_the_recording_with_an_error),
        cmocka_unit_test(anothers_file_under_the_name_is_left_alone),
        cmocka_unit_test(a_start_that_fails_leaves_what_was_there),
        cmocka_unit_test(the_room_that_a_start_asks_for_is_enough),
        cmocka_unit_test(a_copy_beyond_the_size_limit_raises_no_signal),
        cmocka_unit_test(a_pipe_whose_reader_has_gone_raises_no_signal),
        cmocka_unit_test(a_message_raises_no_signal_and_goes_into_no_file_of_the_programs),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

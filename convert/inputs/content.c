#include "convert/inputs/content.h"

#include "base/decompress.h"
#include "convert/formats/collapsed_input.h"
#include "convert/formats/text_input.h"
#include "convert/formats/text_source.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MAGIC_BYTES = 4,
    ENOUGH_OF_A_PIPE = 2048,
    PIPE_WAIT_MS = 5,
    MAX_PIPE_WAITS = 400,
};

/* Takes over the stream. As read_file_start(). */
static ssize_t read_start(jfr_stream *top, uint8_t start[CONTENT_PROBE_BYTES])
{
    ssize_t size = -1;
    if (top && jfr_stream_decompress(&top, NULL) == JFR_OK) {
        size = (ssize_t)jfr_stream_read(top, start, CONTENT_PROBE_BYTES);
        size = size < MAGIC_BYTES && top->failure.status != JFR_OK ? -1 : size;
    }
    while (top)
        top = jfr_stream_pop(top);
    return size;
}

ssize_t read_file_start(const char *path, uint8_t start[CONTENT_PROBE_BYTES])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t size = read_start(jfr_stream_of_fd(fd), start);
    close(fd);
    return size;
}

static content_kind content_of_plain(const uint8_t *bytes, ssize_t size)
{
    if (size < 0 || jfr_is_recording(bytes, (size_t)size))
        return CONTENT_RECORDING;
    text_decoder decoder = {0};
    text_decode(&decoder, bytes, (size_t)size);
    jfr_string text = jfr_buffer_string(&decoder.text);
    content_kind content = looks_like_page(text)   ? CONTENT_PAGE
                           : looks_collapsed(text) ? CONTENT_COLLAPSED
                                                   : CONTENT_OTHER;
    jfr_buffer_free(&decoder.text);
    return content;
}

content_kind content_of(const void *start, size_t size)
{
    if (jfr_codec_of_content(start, size) == JFR_CODEC_NONE)
        return content_of_plain(start, (ssize_t)JFR_MIN(size, CONTENT_PROBE_BYTES));
    uint8_t plain[CONTENT_PROBE_BYTES];
    return content_of_plain(plain, read_start(jfr_stream_of_memory(start, size), plain));
}

/* Waits for the first bytes, and copies those that have come. */
static ssize_t peek_once(int fd, bool is_socket, uint8_t *start)
{
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
    if (is_socket)
        return recv(fd, start, CONTENT_PROBE_BYTES, MSG_PEEK);
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0)
        return -1;
    ssize_t size = tee(fd, copy[1], CONTENT_PROBE_BYTES, 0);
    if (size > 0)
        size = read(copy[0], start, (size_t)size);
    close(copy[0]);
    close(copy[1]);
    return size;
}

/* Waits briefly for a slow writer to send enough bytes. Many tiny writes can use up the pipe's
 * buffers and block the writer, so the wait has a limit. */
static ssize_t peek(int fd, bool is_socket, uint8_t *start)
{
    ssize_t size = peek_once(fd, is_socket, start);
    for (int waits = 0; size > 0 && size < ENOUGH_OF_A_PIPE && waits < MAX_PIPE_WAITS; waits++) {
        bool has_ended = poll(&(struct pollfd){.fd = fd, .events = POLLRDHUP}, 1, PIPE_WAIT_MS) > 0;
        size = peek_once(fd, is_socket, start);
        if (has_ended)
            break;
    }
    return size;
}

static content_kind probe_descriptor(int fd)
{
    uint8_t start[CONTENT_PROBE_BYTES];
    struct stat info;
    if (fstat(fd, &info) != 0)
        return CONTENT_OTHER;
    ssize_t size = S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode)
                       ? peek(fd, S_ISSOCK(info.st_mode), start)
                       : pread(fd, start, sizeof start, lseek(fd, 0, SEEK_CUR));
    /* One block of bzip2 or zstd can be larger than what has been read. */
    if (S_ISREG(info.st_mode) && size == sizeof start &&
        jfr_codec_of_content(start, sizeof start) > JFR_CODEC_GZIP) {
        off_t position = lseek(fd, 0, SEEK_CUR);
        size = read_start(jfr_stream_of_fd(fd), start);
        lseek(fd, position, SEEK_SET);
        return content_of_plain(start, size);
    }
    return size > 0 ? content_of(start, (size_t)size) : CONTENT_OTHER;
}

static content_kind open_and_probe(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return CONTENT_OTHER;
    content_kind content = probe_descriptor(fd);
    close(fd);
    return content;
}

content_kind probe_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open_and_probe(path) : CONTENT_OTHER;
}

content_kind probe_input(const char *path)
{
    if (strcmp(path, "-") == 0)
        return probe_descriptor(STDIN_FILENO);
    /* A shell's <(command) can be opened twice. A named pipe cannot: its writer would leave. */
    struct statfs system;
    bool is_shell_pipe = statfs(path, &system) == 0 && system.f_type == PIPEFS_MAGIC;
    content_kind content = is_shell_pipe ? open_and_probe(path) : probe_file(path);
    if (content != CONTENT_OTHER)
        return content;
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    if (jfr_string_ends_with(name, ".collapsed") || jfr_string_ends_with(name, ".folded"))
        return CONTENT_COLLAPSED;
    struct stat info;
    bool is_named_pipe = stat(path, &info) == 0 && S_ISFIFO(info.st_mode);
    return is_named_pipe && jfr_string_ends_with(name, ".html") ? CONTENT_PAGE : CONTENT_OTHER;
}

static jfr_status note_content(void *context, const char *file)
{
    content_kind *found = context, content = probe_input(file);
    if (*found == CONTENT_OTHER || content == CONTENT_RECORDING)
        *found = content;
    return *found == CONTENT_RECORDING ? JFR_END : JFR_OK;
}

content_kind probe_directory(const char *path)
{
    content_kind found = CONTENT_OTHER;
    jfr_list_files(path, note_content, &found, NULL);
    return found;
}

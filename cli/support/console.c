#include "cli/support/console.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/support/advice.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    FIRST_PROGRESS_MS = 500,
    PROGRESS_STEP_MS = 100,
    MESSAGE_BYTES = 2048,
    ESCAPE_BYTES = 4, /* The most that one byte becomes. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *command;
    bool hides_notes, shows_progress, progress_is_on_screen, saw_damage;
    int64_t next_progress_ms;
} console = {.command = "jfrkit"};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void console_start(const char *command)
{
    const char *terminal = getenv("TERM");
    console.command = command;
    console.shows_progress = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    console.next_progress_ms = now_ms() + FIRST_PROGRESS_MS;
    /* Both come back as failed writes, which can be cleaned up after. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void put(const char *text)
{
    jfr_write_fully(STDERR_FILENO, text, strlen(text));
}

static void erase_progress(void)
{
    if (console.progress_is_on_screen)
        put(ERASE_LINE);
    console.progress_is_on_screen = false;
}

/* Terminals also obey U+0080 to U+009F, and a byte that is not UTF-8 may be one of those. */
static char *copy_escaped(char *to, const char *text)
{
    size_t size = strnlen(text, MESSAGE_BYTES);
    bool is_utf8 = jfr_is_utf8(text, size);
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0; at < size; at++) {
        if (is_utf8 && bytes[at] == 0xc2 && bytes[at + 1] < 0xa0)
            to += sprintf(to, "\\u%04x", bytes[++at]);
        else if (bytes[at] < ' ' || bytes[at] == 0x7f || (bytes[at] > 0x7f && !is_utf8))
            to += sprintf(to, "\\x%02x", bytes[at]);
        else
            *to++ = text[at];
    }
    return to;
}

/* One write, so that lines of processes that share a log do not mix. Needs no heap, since it may
 * have to say that there is none. */
static void print_line(const char *label, const char *text)
{
    char line[MESSAGE_BYTES * ESCAPE_BYTES + 128];
    char *end = line + sprintf(line, "%.64s: %s", console.command, label);
    memcpy(copy_escaped(end, text), "\n", sizeof "\n");
    erase_progress();
    put(line);
}

static void show_diagnostic(void *context, const jfr_diagnostic *diagnostic)
{
    (void)context;
    bool is_damage = diagnostic->severity == JFR_SEVERITY_DAMAGE;
    const char *kind = diagnostic->kind, *advice = diagnostic->advice;
    bool is_replaced = advice && advice_replaces_text(diagnostic);
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, "%s%s%s%s%s%s", kind ? "--" : "", kind ? kind : "",
             kind ? ": " : "", is_replaced ? "" : diagnostic->text,
             advice && !is_replaced ? "; " : "", advice ? advice : "");
    pthread_mutex_lock(&lock);
    console.saw_damage |= is_damage;
    if (is_damage || !console.hides_notes)
        print_line(is_damage ? "warning: " : "note: ", text);
    pthread_mutex_unlock(&lock);
}

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    pthread_mutex_lock(&lock);
    if (console.shows_progress && now_ms() >= console.next_progress_ms) {
        char line[160], share[64] = "";
        if (total_bytes >= done_bytes && total_bytes > 0)
            snprintf(share, sizeof share, " of %.0f MiB (%d%%)", (double)total_bytes / 0x1p20,
                     (int)(100 * (double)done_bytes / (double)total_bytes));
        snprintf(line, sizeof line, ERASE_LINE "%.64s: read %.0f MiB%s", console.command,
                 (double)done_bytes / 0x1p20, share);
        put(line);
        console.progress_is_on_screen = true;
        console.next_progress_ms = now_ms() + PROGRESS_STEP_MS;
    }
    pthread_mutex_unlock(&lock);
}

const jfr_listener *console_listener(void)
{
    static const jfr_listener listener = {show_diagnostic, advise_options, show_progress, NULL};
    return &listener;
}

void console_hide_notes(void)
{
    pthread_mutex_lock(&lock);
    console.hides_notes = true;
    pthread_mutex_unlock(&lock);
}

bool console_saw_damage(void)
{
    pthread_mutex_lock(&lock);
    bool saw_damage = console.saw_damage;
    pthread_mutex_unlock(&lock);
    return saw_damage;
}

bool console_notes_are_hidden(void)
{
    pthread_mutex_lock(&lock);
    bool hidden = console.hides_notes;
    pthread_mutex_unlock(&lock);
    return hidden;
}

void console_hide_progress(void)
{
    pthread_mutex_lock(&lock);
    erase_progress();
    console.shows_progress = false;
    pthread_mutex_unlock(&lock);
}

JFR_PRINTF(1, 0) static void print_error(const char *format, va_list arguments)
{
    char text[MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    pthread_mutex_lock(&lock);
    print_line("", text);
    pthread_mutex_unlock(&lock);
}

int console_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return STATUS_FAILED;
}

int console_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", console.command);
    return STATUS_USAGE;
}

int console_finish(jfr_status status, const jfr_error *err)
{
    console_hide_progress();
    if (status == JFR_OK || (status == JFR_IO && err->os_error == EPIPE))
        return console.saw_damage ? STATUS_DAMAGED : STATUS_DONE;
    return status == JFR_INVALID ? console_usage_error("%s", err->message)
                                 : console_failure("%s", err->message);
}

#include "base/process.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/outside_call.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUT, ERRORS, STREAMS };
enum { PIPE_BYTES = 1 << 20, READ_BYTES = 1 << 16, LONGEST_COMPLAINT = 400 };
#define EXIT_POLL_US 200

static atomic_bool giving_up;

struct child {
    struct process *process;
    pid_t pid; /* 0 once reaped, or if never started */
    int wait_status;
    struct pollfd *pipes;
    struct buffer streams[STREAMS];
};

static bool is_replaced(const char *entry, const struct environment_change *change)
{
    for (const char *const *prefix = change->drop_prefixes; prefix && *prefix; prefix++) {
        if (text_starts(entry, *prefix))
            return true;
    }
    for (const char *const *set = change->set; set && *set; set++) {
        if (strncmp(entry, *set, strcspn(*set, "=") + 1) == 0)
            return true;
    }
    return false;
}

char **process_environment(struct arena *arena, const struct environment_change *change)
{
    VECTOR(char *) entries = {0};

    if (!change)
        return environ;
    for (char **entry = environ; *entry; entry++) {
        if (!is_replaced(*entry, change))
            *VECTOR_PUSH(arena, entries) = *entry;
    }
    for (const char *const *set = change->set; set && *set; set++)
        *VECTOR_PUSH(arena, entries) = arena_strdup(arena, *set);
    *VECTOR_PUSH(arena, entries) = NULL;
    return entries.items;
}

/* A file in memory rather than a pipe, so that nobody waits for anybody. */
static int open_input(const char *input)
{
    int fd;

    if (!input)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    fd = memfd_create("input", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, input, strlen(input), 0) != (ssize_t)strlen(input)) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Returns 0 or an errno. The child leads a group, so that a time-out ends a wrapper's children. */
static int spawn(struct arena *arena, struct child *child, const int standard_fds[3])
{
    const struct process *process = child->process;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    int rc;

    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, standard_fds[fd], fd);
    rc = posix_spawnp(&child->pid, process->argv[0], &actions, &attributes,
                      (char *const *)process->argv,
                      process_environment(arena, process->environment));
    if (!rc)
        interrupt_track(NULL, child->pid);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return rc;
}

static void start(struct arena *arena, struct child *child, bool has_time)
{
    int standard_fds[3] = {open_input(child->process->input), -1, -1};
    int rc = standard_fds[0] < 0 ? errno : 0;

    if (!has_time)
        rc = ETIME;
    for (int i = 0; i < STREAMS; i++) {
        int ends[2] = {-1, -1};

        if (!rc && pipe2(ends, O_CLOEXEC) < 0)
            rc = errno;
        child->pipes[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        standard_fds[i + 1] = ends[1];
    }
    if (!rc) {
        fcntl(standard_fds[1], F_SETPIPE_SZ, PIPE_BYTES);
        rc = spawn(arena, child, standard_fds);
    }
    for (int fd = 0; fd < 3; fd++) {
        if (standard_fds[fd] >= 0)
            close(standard_fds[fd]);
    }
    if (rc) {
        child->pid = 0;
        child->process->failure = arena_printf(arena, "cannot run %s: %s", child->process->argv[0],
                                               rc == ENOENT ? "not found on PATH" : strerror(rc));
    }
}

static void close_pipe(struct pollfd *pipe)
{
    if (pipe->fd >= 0)
        close(pipe->fd);
    pipe->fd = -1;
}

static void stop(struct child *child)
{
    kill(-child->pid, SIGKILL);
    while (waitpid(child->pid, &child->wait_status, 0) < 0 && errno == EINTR)
        continue;
    interrupt_untrack(NULL, child->pid);
    child->pid = 0;
}

static void filter_output(struct child *child, bool is_whole)
{
    const struct process *process = child->process;
    struct buffer *out = &child->streams[OUT];

    if (!process->filter || !out->length)
        return;
    out->length = process->filter(process->filter_context, out->data, out->length, is_whole);
    out->data[out->length] = '\0';
}

/* Reads what is ready. Returns whether a pipe is still open. */
static bool drain(struct arena *arena, struct child *child)
{
    for (int i = 0; i < STREAMS; i++) {
        struct buffer *stream = &child->streams[i];
        ssize_t got;

        if (child->pipes[i].fd < 0 || !child->pipes[i].revents)
            continue;
        got = read(child->pipes[i].fd, buffer_reserve(stream, READ_BYTES), READ_BYTES);
        if (got > 0)
            buffer_advance(stream, (size_t)got);
        else if (got == 0 || errno != EINTR)
            close_pipe(&child->pipes[i]);
        if (got > 0 && i == OUT)
            filter_output(child, false);
        if (stream->length > PROCESS_MOST_OUTPUT_BYTES && child->pid) {
            stop(child);
            child->process->failure =
                arena_printf(arena, "%s printed more than 2 GiB", child->process->argv[0]);
        }
    }
    return child->pipes[OUT].fd >= 0 || child->pipes[ERRORS].fd >= 0;
}

static const char *describe_failure(struct arena *arena, const struct process *process,
                                    int wait_status, double timeout_s)
{
    const char *name = process->argv[0];
    const char *said = *process->errors ? process->errors : process->out;
    text_list lines =
        text_split(arena, arena_strndup(arena, said, strnlen(said, LONGEST_COMPLAINT)), '\n');

    if (process->timed_out)
        return arena_printf(arena, "%s did not answer within %g s", name, timeout_s);
    if (WIFSIGNALED(wait_status))
        return arena_printf(arena, "%s was killed: %s", name, strsignal(WTERMSIG(wait_status)));
    if (process->exit_status == 0)
        return NULL;
    if (!lines.count)
        return arena_printf(arena, "%s failed with exit status %d", name, process->exit_status);
    return arena_printf(arena, "%s failed: %s", name, text_join(arena, &lines, "; "));
}

static void finish(struct arena *arena, struct child *child, double timeout_s)
{
    struct process *process = child->process;

    process->timed_out = child->pid != 0;
    if (process->timed_out) {
        stop(child);
        process->seconds = timeout_s;
    }
    for (int i = 0; i < STREAMS; i++)
        close_pipe(&child->pipes[i]);
    filter_output(child, true);
    process->out_length = child->streams[OUT].length;
    process->out = buffer_finish(&child->streams[OUT], arena);
    process->errors = buffer_finish(&child->streams[ERRORS], arena);
    process->exit_status =
        !process->failure && WIFEXITED(child->wait_status) ? WEXITSTATUS(child->wait_status) : -1;
    if (!process->failure)
        process->failure = describe_failure(arena, process, child->wait_status, timeout_s);
}

void process_run_all(struct arena *arena, struct process *const *processes, size_t count,
                     double timeout_s)
{
    struct child *children = ARENA_ARRAY(arena, struct child, count);
    struct pollfd *pipes = ARENA_ARRAY(arena, struct pollfd, count * STREAMS);
    double started_s, spent_s = 0;
    size_t alive = count;

    if (!count)
        return;
    timeout_s = outside_call_begin(processes[0]->argv[0], timeout_s);
    started_s = clock_elapsed_s();
    for (size_t i = 0; i < count; i++) {
        children[i] = (struct child){.process = processes[i], .pipes = &pipes[i * STREAMS]};
        processes[i]->failure = NULL;
        start(arena, &children[i], timeout_s > 0);
    }
    while (alive && spent_s < timeout_s && !giving_up) {
        bool ending = false;

        alive = 0;
        for (struct child *child = children; child < children + count; child++) {
            if (!drain(arena, child) && child->pid) {
                ending = true;
                if (waitpid(child->pid, &child->wait_status, WNOHANG) != 0) {
                    interrupt_untrack(NULL, child->pid);
                    child->pid = 0;
                    child->process->seconds = clock_elapsed_s() - started_s;
                }
            }
            alive += child->pid != 0;
        }
        if (alive) {
            const struct timespec pause = {.tv_nsec = ending ? EXIT_POLL_US * 1000 : 50000000};

            if (ppoll(pipes, count * STREAMS, &pause, NULL) < 0) {
                for (size_t i = 0; i < count * STREAMS; i++)
                    pipes[i].revents = 0;
            }
        }
        spent_s = clock_elapsed_s() - started_s;
    }
    for (size_t i = 0; i < count; i++)
        finish(arena, &children[i], timeout_s);
    outside_call_end();
}

void process_give_up(void)
{
    giving_up = true;
}

bool process_run(struct arena *arena, struct process *process, double timeout_s)
{
    process_run_all(arena, &process, 1, timeout_s);
    return !process->failure;
}

const char *shell_quote(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    struct buffer quoted = {0};

    if (*word && !word[strspn(word, plain)])
        return word;
    buffer_add_char(&quoted, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(&quoted, "'\\''");
        else
            buffer_add_char(&quoted, *word);
    }
    buffer_add_char(&quoted, '\'');
    return buffer_finish(&quoted, arena);
}

const char *shell_line(struct arena *arena, const char *const *argv)
{
    text_list words = {0};

    for (; *argv; argv++)
        *VECTOR_PUSH(arena, words) = shell_quote(arena, *argv);
    return text_join(arena, &words, " ");
}

const char *process_user(struct arena *arena)
{
    struct passwd entry, *found = NULL;
    char space[4096];

    getpwuid_r(getuid(), &entry, space, sizeof(space), &found);
    return arena_strdup(arena, found ? found->pw_name : getenv("USER"));
}

/* Stands between a program and whoever started it, so that its exact totals can be had at the end.
 * It only waits and passes signals on: all that could hang or crash is the sampler's. */
#include "recorder/process_tree.h"
#include "recorder/sampler.h"
#include "recorder/system.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a sender may take to get from one process to the next, and how long at most the sampler
 * may take to say that it was reached. */
#define SENDER_S 0.05
#define WITNESS_S 1.0

enum { LAST_SAMPLE_WAIT_MS = 2000, NOT_FOUND = 127, NOT_RUNNABLE = 126, SIGNALLED = 128 };

struct supervisor {
    struct sampler_link *link;
    pid_t program, sampler; /* the sampler's is 0 if there is none */
    pid_t parent;           /* 0 if it is outside this container */
    int socket;
    int asked_to_stop; /* by this signal; else 0 */
    bool is_stopped;
    sigset_t unwitnessed; /* came before there was a sampler */
};

static _Noreturn void become_program(char **program, struct sampler_link *link)
{
    int cause;

    execvp(program[0], program);
    cause = errno;
    if (link)
        link->never_started = true;
    fprintf(stderr, "muster: cannot run '%s': %s\n", program[0], strerror(cause));
    _exit(cause == ENOENT ? NOT_FOUND : NOT_RUNNABLE);
}

static void start_program(struct supervisor *self, char **program)
{
    struct sigaction on_child;
    sigset_t all, inherited;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    if ((self->program = fork()) > 0)
        return;
    /* SIGKILL cannot be passed on any other way. If there was no fork, it runs unrecorded. */
    if (self->program == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &inherited, NULL);
    become_program(program, self->link);
}

static void start_sampler(struct supervisor *self, const struct recorder_options *options)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return;
    if ((self->sampler = fork()) == 0) {
        close(ends[0]);
        sampler_run(options, self->link, ends[1]);
    }
    close(ends[1]);
    self->socket = ends[0];
    self->sampler = self->sampler < 0 ? 0 : self->sampler;
    sigpending(&self->unwitnessed);
}

static bool is_pending(pid_t pid, int number)
{
    char text[8192];
    const char *mask;

    system_read(text, sizeof(text), "/proc/%d/status", pid);
    mask = strstr(text, "\nShdPnd:");
    return mask && strtoull(mask + strlen("\nShdPnd:"), NULL, 16) >> (number - 1) & 1;
}

/* A terminal or a scheduler signals a whole group, and the program must not get that twice: a
 * second Ctrl-C or SIGTERM often means "do not save". Nobody signals the sampler alone, so what
 * reached it has reached the program too. */
static bool reached_group(struct supervisor *self, int number)
{
    double got_s = system_elapsed_s();

    if (!self->sampler)
        return false;
    for (bool is_last_look = false; !is_last_look;) {
        double waited_s = system_elapsed_s() - got_s;

        is_last_look =
            waited_s > WITNESS_S || (waited_s > SENDER_S && !is_pending(self->sampler, number));
        usleep(2000);
        if (self->link->signalled_s[number] > got_s - WITNESS_S) {
            self->link->signalled_s[number] = 0;
            return true;
        }
    }
    return false;
}

static void pass_on(struct supervisor *self, const siginfo_t *got)
{
    int number = got->si_signo;
    bool is_from_program = got->si_code <= SI_USER && got->si_pid == self->program;
    bool is_witnessed = self->sampler && !sigismember(&self->unwitnessed, number);

    sigdelset(&self->unwitnessed, number);
    if (is_from_program) {
        /* What it did not send to its whole group was meant for its parent. */
        if (is_witnessed && !reached_group(self, number) && self->parent &&
            getppid() == self->parent)
            kill(self->parent, number);
    } else if (getpgid(self->program) != getpgrp() || !reached_group(self, number)) {
        kill(self->program, number);
    }
}

static bool is_continued(void)
{
    sigset_t pending;

    sigpending(&pending);
    return sigismember(&pending, SIGCONT);
}

/* Takes the signal as a process without a handler would. */
static void suffer(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* Orphans come here too. True once the program has ended. */
static bool reap(struct supervisor *self, int *program_status)
{
    bool has_ended = false;
    struct rusage usage;
    int status;

    for (pid_t pid; (pid = wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage)) > 0;) {
        bool is_gone = WIFEXITED(status) || WIFSIGNALED(status);

        if (pid == self->sampler && is_gone)
            self->sampler = 0;
        if (pid == self->program)
            self->is_stopped = WIFSTOPPED(status);
        if (pid == self->program && is_gone) {
            self->link->single_peak_bytes = 1024 * (double)usage.ru_maxrss;
            *program_status = status;
            has_ended = true;
        }
    }
    return has_ended;
}

static int wait_for_program(struct supervisor *self)
{
    sigset_t all;
    int status;

    sigfillset(&all);
    while (!reap(self, &status)) {
        siginfo_t got;
        int number;

        /* So that a shell sees Ctrl-Z take effect. Whoever stops the program alone will also
         * continue it alone, so then this goes on. A stop would discard a waiting SIGCONT, and
         * last for good. */
        if (self->is_stopped && self->asked_to_stop && !is_continued()) {
            suffer(self->asked_to_stop);
            self->asked_to_stop = 0;
        }
        if ((number = sigwaitinfo(&all, &got)) < 0 || number == SIGCHLD)
            continue;
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
            self->asked_to_stop = number;
        else if (number == SIGCONT)
            self->asked_to_stop = 0;
        pass_on(self, &got);
    }
    return status;
}

static void finish_sampler(const struct supervisor *self)
{
    if (!self->sampler)
        return;
    self->link->has_ended = true;
    shutdown(self->socket, SHUT_WR);
    if (poll(&(struct pollfd){self->socket, POLLIN}, 1, LAST_SAMPLE_WAIT_MS) > 0)
        waitpid(self->sampler, NULL, 0);
    else
        kill(self->sampler, SIGKILL);
}

void record_program(const struct recorder_options *options)
{
    struct sampler_link *link =
        mmap(NULL, sizeof(*link), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct supervisor self = {.link = link, .parent = getppid(), .socket = -1};
    int status;

    if (link == MAP_FAILED)
        become_program(options->program, NULL);
    link->supervisor = getpid();
    link->reaped_before = process_reaped(getpid());
    link->started_s = system_elapsed_s();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    start_program(&self, options->program);
    /* A pipe must close when the program closes it. */
    system_close_all_but(options->is_quiet ? -1 : STDERR_FILENO, -1);
    start_sampler(&self, options);

    status = wait_for_program(&self);
    link->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    finish_sampler(&self);
    if (!options->is_quiet && !link->never_started)
        fputs(*link->summary ? link->summary : "muster: the recording stopped before the program\n",
              stderr);
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); /* the program's core file is the one to keep */
        suffer(WTERMSIG(status));
    }
    _exit(link->exit_code);
}

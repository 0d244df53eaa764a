#include "base/interrupt.h"

#include "base/file.h"

#include <glib.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *paths, *groups;
static sem_t arrived;
static volatile sig_atomic_t signal_number;

static void on_signal(int number)
{
    signal_number = number;
    sem_post(&arrived);
}

/* A thread does the work, as a signal handler may neither lock nor read a folder. */
static void *clean_up(void *unused)
{
    sigset_t only;

    while (sem_wait(&arrived) < 0)
        continue;
    pthread_mutex_lock(&lock);
    for (const GSList *group = groups; group; group = group->next)
        kill(-GPOINTER_TO_INT(group->data), SIGKILL);
    for (const GSList *path = paths; path; path = path->next) {
        /* Another thread may still be adding files to it. */
        for (int tries = 0; tries < 3 && file_exists(path->data); tries++)
            folder_remove(path->data);
    }
    signal(signal_number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    return unused;
}

void interrupt_install(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t all, before;
    pthread_t thread;
    bool started;

    sem_init(&arrived, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    started = pthread_create(&thread, NULL, clean_up, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (size_t i = 0; started && i < ARRAY_LEN(numbers); i++) {
        struct sigaction old;

        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void interrupt_track(const char *path, pid_t group)
{
    pthread_mutex_lock(&lock);
    if (path)
        paths = g_slist_prepend(paths, (void *)path);
    else
        groups = g_slist_prepend(groups, GINT_TO_POINTER(group));
    pthread_mutex_unlock(&lock);
}

void interrupt_untrack(const char *path, pid_t group)
{
    while (signal_number)
        pause();
    pthread_mutex_lock(&lock);
    if (path)
        paths = g_slist_remove(paths, path);
    else
        groups = g_slist_remove(groups, GINT_TO_POINTER(group));
    pthread_mutex_unlock(&lock);
}

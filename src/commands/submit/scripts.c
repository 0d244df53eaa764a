#include "commands/submit/scripts.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "schedulers/submitter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { HEADING_LINES = 3 };

#define TASK_HEADING           \
    "#!/usr/bin/env bash\n"    \
    "export MUSTER_TASK=%zu\n" \
    ". \"$(dirname -- \"$0\")/environment.sh\" || exit\n"

/* Without file_write()'s flush to disk, which would take minutes for a large batch. */
static int create_file(int folder, const char *name, const char *text, mode_t mode)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    size_t left = strlen(text);
    ssize_t written = 0;

    if (fd < 0)
        return -1;
    for (; left && (written = write(fd, text, left)) > 0; left -= (size_t)written)
        text += written;
    return close(fd) < 0 || left ? -1 : 0;
}

/* Bash exports a function as BASH_FUNC_name%%=() { ... }. */
static void add_long_variables(struct arena *arena, struct buffer *script)
{
    for (char **entry = environ; *entry; entry++) {
        const char *function = text_after(*entry, "BASH_FUNC_"),
                   *name = function ? function : *entry;
        int length = (int)strspn(name, SHELL_NAME_LETTERS);
        const char *body = function ? text_after(name + length, "%%=") : NULL;

        if (length && text_starts(body, "() {"))
            buffer_printf(script, "eval %s && export -f %.*s\n",
                          shell_quote(arena, arena_printf(arena, "%.*s %s", length, name, body)),
                          length, name);
        else if (length && name[length] == '=' && strchr(name, '\n'))
            buffer_printf(script, "export %s\n", shell_quote(arena, *entry));
    }
}

static const char *environment_script(struct arena *arena, const struct batch *batch,
                                      const struct task_setting *setting)
{
    const char *work_folder = shell_quote(arena, setting->work_folder);
    struct buffer script = {0};

    buffer_add_text(&script, asset_text("commands/submit/activate.sh"));
    buffer_printf(&script, "\nexport MUSTER_TASKS=%lld MUSTER_BATCH=%s\n", (long long)batch->tasks,
                  shell_quote(arena, batch->id));
    buffer_printf(&script, "export MUSTER_BATCH_DIR=%s\n",
                  shell_quote(arena, setting->batch_folder));
    buffer_printf(&script, "cd %s || muster_fail 'cannot enter the folder of submission'\n",
                  work_folder);
    if (setting->carry_long_variables)
        add_long_variables(arena, &script);
    VECTOR_EACH (variable, setting->variables)
        buffer_printf(&script, "export %s\n", shell_quote(arena, *variable));
    if (setting->venv)
        buffer_printf(&script, "muster_venv %s\n", shell_quote(arena, setting->venv));
    if (setting->conda)
        buffer_printf(&script, "muster_conda %s %s\n", shell_quote(arena, setting->conda),
                      shell_quote(arena, setting->conda_name ? setting->conda_name : "base"));
    buffer_add_text(&script, "unset -f muster_fail muster_venv muster_conda\n");
    return buffer_finish(&script, arena);
}

/* A node may lack the recorder, or be of another architecture. */
static const char *record_script(struct arena *arena, const struct task_setting *setting)
{
    return arena_printf(arena,
                        "#!/usr/bin/env bash\n"
                        "# Measures each task. Without this file, tasks run unrecorded.\n"
                        "recorder=%s\n"
                        "\"$recorder\" --version &>/dev/null || exec \"$@\"\n"
                        "exec \"$recorder\" --quiet --out %s -- \"$@\"\n",
                        shell_quote(arena, setting->recorder),
                        shell_quote(arena, setting->recordings));
}

static int write_tasks(int folder, const text_list *commands)
{
    struct buffer script = {0};
    char name[32];
    int rc = 0;

    for (size_t task = 0; rc == 0 && task < commands->count; task++) {
        buffer_clear(&script);
        buffer_printf(&script, TASK_HEADING "%s\n", task, commands->items[task]);
        snprintf(name, sizeof(name), "%zu.sh", task);
        rc = create_file(folder, name, script.data, 0777);
    }
    buffer_free(&script);
    return rc;
}

int scripts_write(struct arena *arena, const struct batch *batch,
                  const struct task_setting *setting, const text_list *commands, struct error *err)
{
    int folder = open(batch->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), rc = 0;
    /* Variables may be secrets. */
    mode_t environment_mode =
        setting->variables.count || setting->carry_long_variables ? 0600 : 0666;

    if (folder < 0 ||
        create_file(folder, "environment.sh", environment_script(arena, batch, setting),
                    environment_mode) < 0 ||
        create_file(folder, "run.sh", asset_text("commands/submit/run.sh"), 0777) < 0 ||
        (setting->recorder && setting->recordings &&
         create_file(folder, "record.sh", record_script(arena, setting), 0777) < 0) ||
        write_tasks(folder, commands) < 0)
        rc = error_system(err, "cannot write the scripts in '%s'", batch->folder);
    if (folder >= 0)
        close(folder);
    return rc;
}

int scripts_renew_runner(struct arena *arena, const struct batch *batch, struct error *err)
{
    const char *text = asset_text("commands/submit/run.sh");

    return file_write(arena, arena_printf(arena, "%s/run.sh", batch->folder), text, strlen(text),
                      0777, err);
}

/* Unquoted, bash would take a program "time" for its keyword, and "A=1" for an assignment. */
const char *scripts_exact_command(struct arena *arena, text_list words)
{
    const char *line = shell_line(arena, argv_finish(arena, &words));
    size_t length = strlen(words.items[0]);

    if (*line == '\'' || (!strchr(words.items[0], '=') && !text_equal(words.items[0], "time")))
        return line;
    return arena_printf(arena, "'%s'%s", words.items[0], line + length);
}

/* A start-up file may reset PATH, so an environment is activated again after it. */
const char *scripts_shell_command(const struct task_setting *setting)
{
    if (!setting->venv && !setting->conda)
        return "exec \"${SHELL:-bash}\" -i";
    return "exec bash --rcfile <(echo '[ ! -e ~/.bashrc ] || . ~/.bashrc; "
           ". \"$MUSTER_BATCH_DIR/environment.sh\"') -i";
}

const char *scripts_read_command(struct arena *arena, const struct batch *batch, int64_t task)
{
    struct error ignored;
    char *text;

    if (file_read(arena, batch_task_path(arena, batch, task, "sh"), &text, NULL, &ignored) < 0)
        return NULL;
    for (int line = 0; text && line < HEADING_LINES; line++)
        strsep(&text, "\n");
    return text ? text_trim(text) : NULL;
}

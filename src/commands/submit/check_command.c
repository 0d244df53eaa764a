#include "commands/submit/check_command.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/inputs_seen.h"
#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, MOST_WORDS = 2 };

#define WORD_ENDS " \t\n;&|<>"
/* What bash knows by itself, and the functions that clusters' start-up files define. */
#define SHELL_WORDS                                                                                \
    ":,.,alias,builtin,case,cd,command,coproc,declare,echo,eval,exec,exit,export,false,for,"       \
    "function,hash,if,kill,let,mapfile,popd,printf,pushd,pwd,read,readonly,select,set,shift,"      \
    "shopt,source,test,time,trap,true,type,typeset,ulimit,umask,unset,until,wait,while,module,ml," \
    "spack,conda,mamba,micromamba,deactivate"

struct checker {
    struct arena *arena;
    const char *search_path; /* NULL if it is not known */
    bool in_containers;
    struct map passed;
};

/* Steps over one word. NULL if there is none, or if the shell would expand it. */
static const char *plain_word(struct arena *arena, const char **at)
{
    const char *c = *at + strspn(*at, " \t");
    struct buffer word = {0};
    bool plain = *c && *c != '#' && !strchr(WORD_ENDS, *c);
    char quote = 0;

    if (text_starts(c, "~/") && getenv("HOME")) {
        buffer_add_text(&word, getenv("HOME"));
        c++;
    }
    for (; plain && *c && (quote || !strchr(WORD_ENDS, *c)); c++) {
        if (quote ? *c == quote : *c == '\'' || *c == '"')
            quote = quote ? 0 : *c;
        else if (quote != '\'' && strchr(quote ? "$`\\" : "$`\\*?[]{}()~!", *c))
            plain = false;
        else
            buffer_add_char(&word, *c);
    }
    *at = c;
    /* Before a bracket it is a function's name, and before a redirection it may be a number. */
    if (plain && !quote && c[strspn(c, " ")] != '(' && *c != '<' && *c != '>')
        return buffer_finish(&word, arena);
    buffer_free(&word);
    return NULL;
}

static bool is_assignment(const char *word)
{
    size_t length = strspn(word, SHELL_NAME_LETTERS);

    return length && (word[length] == '=' || text_starts(word + length, "+="));
}

text_list command_plain_words(struct arena *arena, const char *line)
{
    text_list words = {0};

    for (const char *word; words.count < MOST_WORDS && (word = plain_word(arena, &line));) {
        if (!words.count && text_starts(word, "PATH="))
            break;
        if (words.count || !is_assignment(word))
            *VECTOR_PUSH(arena, words) = word;
    }
    return words;
}

/* Empty if it cannot be read. */
static size_t read_head(const char *path, char head[HEAD_BYTES + 1])
{
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(head, 1, HEAD_BYTES, file) : 0;

    if (file)
        fclose(file);
    head[length] = '\0';
    return length;
}

static int check_line_ends(const char *path, const char *head, struct error *err)
{
    if (head[strcspn(head, "\r\n")] != '\r')
        return 0;
    return error_set(err, "'%s' has Windows line ends; 'dos2unix' mends that", path);
}

static const char *search(const struct checker *checker, const char *name, int access_mode)
{
    char *rest = arena_strdup(checker->arena, checker->search_path);
    struct stat file;

    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_printf(checker->arena, "%s/%s", *folder ? folder : ".", name);

        if (access(path, access_mode) == 0 && stat(path, &file) == 0 && !S_ISDIR(file.st_mode))
            return path;
    }
    return NULL;
}

static int check_interpreter(const struct checker *checker, const char *path, char *line,
                             struct error *err)
{
    text_list words;

    line[strcspn(line, "\n")] = '\0';
    words = command_plain_words(checker->arena, line);
    if (!words.count || checker->in_containers)
        return 0;
    if (!file_exists(words.items[0]))
        return error_set(err, "'%s' is to be run by '%s', which does not exist", path,
                         words.items[0]);
    if (text_ends(words.items[0], "/env") && words.count > 1 && checker->search_path &&
        isalpha((unsigned char)*words.items[1]) && !strchr(words.items[1], '=') &&
        !search(checker, words.items[1], X_OK))
        return error_set(err, "'%s' is to be run by '%s', which is not on PATH", path,
                         words.items[1]);
    return 0;
}

static int check_file(const struct checker *checker, const char *path, struct error *err)
{
    char head[HEAD_BYTES + 1];
    struct stat file;
    size_t length;

    if (stat(path, &file) < 0)
        return error_system(err, "cannot run '%s'", path);
    if (!S_ISREG(file.st_mode))
        return error_set(err, "'%s' is %s, not a program", path,
                         S_ISDIR(file.st_mode) ? "a folder" : "a special file");
    if (access(path, X_OK) < 0)
        return error_set(err, "'%s' is not executable; 'chmod +x' makes it so", path);
    length = read_head(path, head);
    if (strlen(head) < length || access(path, R_OK) < 0)
        return 0; /* a compiled program */
    if (text_starts(head, "\xEF\xBB\xBF#!"))
        return error_set(err, "'%s' has a byte order mark before its '#!'; 'dos2unix' mends that",
                         path);
    if (!text_starts(head, "#!"))
        return error_set(err, "'%s' does not start with a '#!' line, such as '#!/usr/bin/env %s'",
                         path, text_ends(path, ".py") ? "python3" : "bash");
    return check_line_ends(path, head, err) < 0 ? -1
                                                : check_interpreter(checker, path, head + 2, err);
}

static int check_program(const struct checker *checker, const char *name, struct error *err)
{
    const char *path;

    if (strchr(name, '/'))
        return checker->in_containers && *name == '/' ? 0 : check_file(checker, name, err);
    if (!checker->search_path || text_in_list(SHELL_WORDS, name) ||
        getenv(arena_printf(checker->arena, "BASH_FUNC_%s%%%%", name)))
        return 0;
    path = search(checker, name, X_OK);
    path = path ? path : search(checker, name, F_OK);
    if (path)
        return check_file(checker, path, err);
    if (strchr(name, ' '))
        return error_set(err, "there is no program '%s'; a shell line goes after --command", name);
    if (file_exists(name))
        return error_set(err, "there is no program '%s' on PATH; did you mean './%s'?", name, name);
    return error_set(err, "there is no program '%s' on PATH", name);
}

const char *command_script(const text_list *words)
{
    const char *slash = strrchr(words->items[0], '/');
    const char *program = slash ? slash + 1 : words->items[0];

    if (words->count < 2 || *words->items[1] == '-')
        return NULL;
    if ((text_starts(program, "python") && text_ends(words->items[1], ".py")) ||
        (text_in_list("bash,sh", program) && text_ends(words->items[1], ".sh")))
        return words->items[1];
    return NULL;
}

static int check_script(const struct checker *checker, const char *path, struct error *err)
{
    bool is_shell = text_ends(path, ".sh");
    char head[HEAD_BYTES + 1];

    if ((checker->in_containers && *path == '/') ||
        (is_shell && !strchr(path, '/') && checker->search_path && search(checker, path, R_OK)))
        return 0;
    if (access(path, R_OK) < 0)
        return error_system(err, "cannot read the script '%s'", path);
    read_head(path, head);
    return is_shell ? check_line_ends(path, head, err) : 0;
}

static int check_line(struct checker *checker, const char *line, struct error *err)
{
    text_list words = command_plain_words(checker->arena, line);
    const char *script = words.count ? command_script(&words) : NULL;

    if (words.count && map_add(checker->arena, &checker->passed, words.items[0]) &&
        check_program(checker, words.items[0], err) < 0)
        return -1;
    if (script && map_add(checker->arena, &checker->passed,
                          arena_printf(checker->arena, "script %s", script)))
        return check_script(checker, script, err);
    return 0;
}

static bool has(struct arena *arena, const char *folder, const char *name)
{
    return file_exists(arena_printf(arena, "%s/%s", folder, name));
}

/* The folders that conda looks in, and those of the environments that it has made elsewhere. */
static text_list conda_candidates(struct arena *arena, const char *root, const char *name)
{
    const char *home = getenv("HOME") ? getenv("HOME") : "", *paths = getenv("CONDA_ENVS_PATH");
    text_list parents = text_split(arena, paths ? paths : "", ':'), folders = {0};
    struct error ignored;
    char *made;

    *VECTOR_PUSH(arena, folders) = arena_printf(arena, "%s/envs/%s", root, name);
    if (!has(arena, root, "etc/profile.d/conda.sh"))
        return folders;
    *VECTOR_PUSH(arena, parents) = arena_printf(arena, "%s/.conda/envs", home);
    VECTOR_EACH (parent, parents)
        *VECTOR_PUSH(arena, folders) = arena_printf(arena, "%s/%s", *parent, name);
    file_read(arena, arena_printf(arena, "%s/.conda/environments.txt", home), &made, NULL,
              &ignored);
    for (const char *line; (line = strsep(&made, "\n"));) {
        if (text_ends(line, arena_printf(arena, "/%s", name)))
            *VECTOR_PUSH(arena, folders) = line;
    }
    return folders;
}

static int find_conda(struct arena *arena, const struct task_setting *setting, const char **prefix,
                      struct error *err)
{
    const char *root = setting->conda, *name = setting->conda_name;
    text_list candidates = {0}, names = {0};

    if (!file_exists(root))
        return error_set(err, "the conda folder '%s' does not exist", root);
    if (!name || text_equal(name, "base") || strchr(name, '/'))
        *VECTOR_PUSH(arena, candidates) = name && strchr(name, '/') ? name : root;
    else
        candidates = conda_candidates(arena, root, name);
    VECTOR_EACH (candidate, candidates) {
        *prefix = *candidate;
        if (has(arena, *prefix, "conda-meta"))
            return 0;
    }
    folder_list(arena, arena_printf(arena, "%s/envs", root), &names, err);
    return error_set(err, "'%s' has no conda environment '%s'%s%s", root, name ? name : "base",
                     names.count ? "; --conda-name can be " : "", text_join(arena, &names, ", "));
}

static int find_search_path(struct arena *arena, const struct task_setting *setting,
                            const char **search_path, struct error *err)
{
    const char *path = getenv("PATH"), *prefix = setting->venv;

    VECTOR_EACH (variable, setting->variables) {
        if (text_starts(*variable, "PATH="))
            path = text_after(*variable, "PATH=");
    }
    if (setting->venv && !file_exists(setting->venv))
        return error_set(err, "the venv '%s' does not exist", setting->venv);
    if (setting->venv && !has(arena, setting->venv, "bin/activate"))
        return error_set(err, "'%s' is not a venv: it has no bin/activate", setting->venv);
    if (setting->conda && find_conda(arena, setting, &prefix, err) < 0)
        return -1;
    *search_path = prefix && path ? arena_printf(arena, "%s/bin:%s", prefix, path) : path;
    return 0;
}

void commands_guard_files(const struct commands *commands)
{
    VECTOR_EACH (line, commands->lines) {
        char **words = NULL;

        g_shell_parse_argv(*line, NULL, &words, NULL);
        for (char **word = words; word && *word; word++)
            inputs_add_file(*word);
        g_strfreev(words);
    }
}

int check_commands(struct arena *arena, const struct commands *commands,
                   const struct task_setting *setting, bool in_containers, struct error *err)
{
    struct checker checker = {.arena = arena, .in_containers = in_containers};
    const text_list *lines = &commands->lines;

    /* An environment may be part of the image. */
    if (!in_containers && find_search_path(arena, setting, &checker.search_path, err) < 0)
        return -1;
    for (size_t i = 0; i < lines->count; i++) {
        if ((i && lines->items[i] == lines->items[i - 1]) ||
            check_line(&checker, lines->items[i], err) == 0)
            continue;
        return commands->path ? error_prefix(err, "%s line %lld", commands->path,
                                             (long long)commands->numbers.items[i])
                              : -1;
    }
    return 0;
}

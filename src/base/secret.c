#include "base/secret.h"

#include "base/buffer.h"
#include "base/file.h"

#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

enum { TOKEN_BYTES = 24 };

int secret_read(struct arena *arena, const struct config *config, const char *key,
                const char **secret, struct error *err)
{
    const char *path = config_text(config, key, NULL);
    struct stat status;
    char *text, *end;

    if (!path)
        return 0;
    if (file_read_within(arena, path, MIB, &text, NULL, err) < 0)
        return error_prefix(err, "%s", key);
    if (stat(path, &status) < 0 || (status.st_mode & S_IRWXO))
        return error_set(err, "%s: other users can open '%s'; run chmod o= on it", key, path);
    end = text + strcspn(text, "\r\n");
    if (end == text || end[strspn(end, " \t\r\n")])
        return error_set(err, "%s: '%s' must hold one line", key, path);
    *end = '\0';
    *secret = text;
    return 0;
}

int secret_make(struct arena *arena, const char **token, struct error *err)
{
    unsigned char bytes[TOKEN_BYTES];
    struct buffer text = {0};

    if (getrandom(bytes, sizeof(bytes), 0) != (ssize_t)sizeof(bytes))
        return error_system(err, "cannot make a token");
    for (size_t i = 0; i < sizeof(bytes); i++)
        buffer_printf(&text, "%02x", bytes[i]);
    *token = buffer_finish(&text, arena);
    return 0;
}

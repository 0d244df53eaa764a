#include "base/asset.h"

#include "base/error.h"
#include "base/text.h"

const struct asset *asset_find(const char *path)
{
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (text_equal(asset->path, path))
            return asset;
    }
    return NULL;
}

const char *asset_text(const char *path)
{
    const struct asset *asset = asset_find(path);

    if (!asset)
        BUG("no embedded file '%s'", path);
    return asset->data;
}

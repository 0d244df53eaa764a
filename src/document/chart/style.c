#include "document/chart/style.h"

#include "base/arena.h"

static const struct chart_style styles[] = {
    {32, "●", "*", "█", "#", "#1480c4", "none", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", NULL},
    {214, "▲", "o", "▒", "=", "#e69f00", "7 3", "m0-5l5 9h-10z", "M0 8L8 0"},
    {36, "■", "+", "▚", "%", "#009e73", "2 3", "m-4-4h8v8h-8z", "M3 4h2"},
    {175, "◆", "x", "░", ":", "#cc79a7", "9 3 2 3", "m0-5l5 5-5 5-5-5z", "M0 0L8 8"},
    {117, "▼", "#", "▓", "+", "#56b4e9", "4 4", "m0 5l5-9h-10z", "M0 4h8"},
    {166, "○", "@", "╬", "x", "#d55e00", "12 4", "m-5 0l9-5v10z", "M4 0v8"},
    {185, "△", "%", "≡", "o", "#b5a622", "1 4", "m5 0l-9-5v10z", "M0 0L8 8M0 8L8 0"},
    {245, "□", "&", "·", ".", "#8a94a0", "9 3 2 3 2 3", "m-5-2h10v4h-10z", "M0 4h8M4 0v8"},
};

const struct chart_style *chart_style(int style)
{
    return &styles[(unsigned)style % ARRAY_LEN(styles)];
}

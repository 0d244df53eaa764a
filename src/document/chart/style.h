/* How each series looks. Colours are Okabe and Ito's, which colour-blind readers tell apart, and
 * each comes with a shape and a texture of its own. */
#pragma once

struct chart_style {
    int ink; /* one of xterm's 256 */
    const char *marker, *ascii_marker;
    const char *fill, *ascii_fill;
    const char *colour;
    const char *dashes;  /* SVG's stroke-dasharray */
    const char *outline; /* of the marker: a relative SVG path from its middle */
    const char *hatch;   /* an SVG path in a tile of 8 by 8; NULL for a plain fill */
};

/* Styles repeat once they run out. */
const struct chart_style *chart_style(int style);

/* ccache 4.7 would miss a change in an embedded file. The word __TIME__, even here, makes it
 * preprocess this file each time. */
#include "client/web/assets.h"

static const unsigned char index_html[] = {
#embed "page/index.html" suffix(, 0)
};
static const unsigned char icon_svg[] = {
#embed "page/icon.svg" suffix(, 0)
};
static const unsigned char page_css[] = {
#embed "page/page.css" suffix(, 0)
};
static const unsigned char charts_js[] = {
#embed "page/charts.js" suffix(, 0)
};
static const unsigned char dom_js[] = {
#embed "page/dom.js" suffix(, 0)
};
static const unsigned char feed_js[] = {
#embed "page/feed.js" suffix(, 0)
};
static const unsigned char format_js[] = {
#embed "page/format.js" suffix(, 0)
};
static const unsigned char main_js[] = {
#embed "page/main.js" suffix(, 0)
};
static const unsigned char report_js[] = {
#embed "page/report.js" suffix(, 0)
};
static const unsigned char table_js[] = {
#embed "page/table.js" suffix(, 0)
};

#define ASSET(path, type, bytes) {path, type "; charset=utf-8", (const char *)(bytes)}

const Asset assets[] = {
    ASSET("/", "text/html", index_html),
    ASSET("/icon.svg", "image/svg+xml", icon_svg),
    ASSET("/page.css", "text/css", page_css),
    ASSET("/charts.js", "text/javascript", charts_js),
    ASSET("/dom.js", "text/javascript", dom_js),
    ASSET("/feed.js", "text/javascript", feed_js),
    ASSET("/format.js", "text/javascript", format_js),
    ASSET("/main.js", "text/javascript", main_js),
    ASSET("/report.js", "text/javascript", report_js),
    ASSET("/table.js", "text/javascript", table_js),
    {},
};

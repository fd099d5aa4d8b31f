#include "html/elements.h"

#include "html/name_index.h"

enum {
    BLOCK = TAG_BLOCK,
    FORMATTING = TAG_FORMATTING,
    VOID = TAG_VOID,
    RAW = TAG_RAW | TAG_VOID,
    ITEM = TAG_BLOCK | TAG_ITEM,
    LIST = TAG_BLOCK | TAG_LIST,
    ROWS = TAG_BLOCK | TAG_ROWS | TAG_ITEM,
    CELL = TAG_BLOCK | TAG_CELL,
    STYLED = TAG_STYLED,
    FOLDING = TAG_BLOCK | TAG_STYLED,
    IN_TABLE = TAG_ROWS | TAG_CELL,
};

typedef struct KnownTag {
    char name[12];
    unsigned traits;
} KnownTag;

/* clang-format off */
static const KnownTag known_tags[] = {
    {"a", FORMATTING | TAG_ITEM}, {"address", BLOCK}, {"area", VOID}, {"article", BLOCK},
    {"aside", BLOCK}, {"audio", STYLED}, {"b", FORMATTING}, {"base", VOID}, {"bdo", STYLED},
    {"big", FORMATTING}, {"blockquote", BLOCK}, {"body", TAG_ROOT}, {"br", BLOCK | VOID},
    {"button", ITEM | STYLED}, {"canvas", STYLED}, {"caption", CELL}, {"center", BLOCK},
    {"code", FORMATTING}, {"col", VOID}, {"datalist", STYLED}, {"dd", ITEM}, {"details", FOLDING},
    {"dialog", FOLDING}, {"div", BLOCK}, {"dl", LIST}, {"dt", ITEM}, {"em", FORMATTING},
    {"embed", VOID}, {"fieldset", BLOCK}, {"figcaption", BLOCK}, {"figure", BLOCK},
    {"font", FORMATTING}, {"footer", BLOCK}, {"form", BLOCK}, {"frame", VOID}, {"h1", BLOCK},
    {"h2", BLOCK}, {"h3", BLOCK}, {"h4", BLOCK}, {"h5", BLOCK}, {"h6", BLOCK}, {"head", VOID},
    {"header", BLOCK}, {"hr", BLOCK | VOID}, {"html", TAG_ROOT}, {"i", FORMATTING}, {"iframe", RAW},
    {"img", VOID}, {"input", BLOCK | VOID}, {"legend", BLOCK}, {"li", ITEM}, {"link", VOID},
    {"main", BLOCK}, {"marquee", BLOCK}, {"menu", LIST}, {"meta", VOID}, {"meter", STYLED},
    {"nav", BLOCK}, {"noembed", RAW}, {"noframes", RAW}, {"ol", LIST}, {"option", ITEM},
    {"p", BLOCK}, {"param", VOID}, {"pre", BLOCK}, {"progress", STYLED}, {"rp", STYLED},
    {"s", FORMATTING}, {"script", RAW}, {"section", BLOCK}, {"select", LIST | STYLED},
    {"small", FORMATTING}, {"source", VOID}, {"strike", FORMATTING}, {"strong", FORMATTING},
    {"style", RAW}, {"summary", FOLDING}, {"table", BLOCK | TAG_TABLE}, {"tbody", ROWS},
    {"td", CELL}, {"template", RAW}, {"text", BLOCK}, {"textarea", BLOCK | STYLED}, {"tfoot", ROWS},
    {"th", CELL}, {"thead", ROWS}, {"title", RAW}, {"tr", ROWS}, {"tt", FORMATTING},
    {"u", FORMATTING}, {"ul", LIST}, {"video", STYLED}, {"wbr", VOID},
};
/* clang-format on */

static NameIndex tag_index;
static guint known_hashes[G_N_ELEMENTS(known_tags)];
static struct {
    guint cell, paragraph, table;
} hash_of;

void tags_init(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_tags); i++) {
        const char *name = known_tags[i].name;
        bool is_heading = name[0] == 'h' && g_ascii_isdigit(name[1]); /* any ends any other */
        known_hashes[i] = g_str_hash(is_heading                     ? "h1"
                                     : known_tags[i].traits == CELL ? "td"
                                                                    : name);
        name_index_add(&tag_index, name, i);
    }
    hash_of.cell = g_str_hash("td");
    hash_of.paragraph = g_str_hash("p");
    hash_of.table = g_str_hash("table");
}

Tag tag_of(Span name)
{
    int known = name_index_find(&tag_index, name);
    return known == NO_NAME ? (Tag){g_str_hash(name.bytes), 0}
                            : (Tag){known_hashes[known], known_tags[known].traits};
}

void elements_init(Elements *elements)
{
    elements->depth = 1;
    elements->oddities = 0;
    elements->open[0] = (Element){.look = {.ink = COLOUR_BLACK, .paper = COLOUR_WHITE}};
}

static Look inherit(const Look *outer, Tag tag, const Style *style)
{
    bool is_box = (tag.traits & (TAG_BLOCK | TAG_ROOT)) && !(tag.traits & (TAG_TABLE | IN_TABLE));
    bool right_to_left = style_get(style, STYLE_RIGHT_TO_LEFT, outer->right_to_left);
    Colour paper = style_get(style, STYLE_PAPER, COLOUR_CLEAR);
    paper = paper == COLOUR_CLEAR ? outer->paper : paper;
    return (Look){
        .ink = style_get(style, STYLE_INK, outer->ink),
        .paper = style->values[STYLE_PAINTED] ? COLOUR_UNKNOWN : paper,
        .removed = outer->removed || style_removes(style, is_box),
        .invisible = style_get(style, STYLE_INVISIBLE, outer->invisible),
        .tiny = style_get(style, STYLE_TINY, outer->tiny),
        .right_to_left = right_to_left,
        .reversed = style->values[STYLE_OVERRIDES_DIRECTION]
                        ? right_to_left
                        : outer->reversed && !(tag.traits & TAG_BLOCK),
    };
}

/* Text that stands in a table but in no cell is shown before the table. */
const Look *elements_look(const Elements *elements)
{
    size_t index = elements->depth - 1;
    while (elements->open[index].tag.traits & (TAG_TABLE | TAG_ROWS))
        index--;
    return &elements->open[index].look;
}

/* The innermost element with this hash that lies within all `barriers`, or 0. */
static size_t find_open(const Elements *elements, guint hash, unsigned barriers)
{
    for (size_t i = elements->depth - 1; i > 0; i--) {
        if (elements->open[i].tag.hash == hash)
            return i;
        if (elements->open[i].tag.traits & barriers)
            break;
    }
    return 0;
}

static bool outlives(const Element *inner, unsigned closed)
{
    if (closed & (TAG_TABLE | IN_TABLE))
        return false;
    if (inner->tag.traits & TAG_FORMATTING)
        return inner->style.ranks[STYLE_INK] || inner->style.ranks[STYLE_TINY] ||
               inner->style.ranks[STYLE_DISPLAY];
    return (closed & TAG_FORMATTING) && (inner->tag.traits & TAG_BLOCK);
}

/* Leaves the closed element just past the open ones. */
static const Element *close_at(Elements *elements, size_t index)
{
    Element *open = elements->open;
    size_t depth = elements->depth;
    elements->depth = index;
    if (index + 1 == depth)
        return &open[index];
    Element closed = open[index];
    for (size_t i = index + 1; i < depth; i++) {
        if (outlives(&open[i], closed.tag.traits)) {
            Element *moved = &open[elements->depth++];
            *moved = open[i];
            moved->look = inherit(&moved[-1].look, moved->tag, &moved->style);
        }
    }
    open[elements->depth] = closed;
    return &open[elements->depth];
}

static const Element *close_within(Elements *elements, guint hash, unsigned barriers)
{
    size_t index = find_open(elements, hash, barriers);
    return index > 0 ? close_at(elements, index) : NULL;
}

static unsigned barriers_of(Tag tag)
{
    return tag.traits & (TAG_TABLE | IN_TABLE) ? TAG_TABLE : TAG_TABLE | TAG_CELL;
}

const Element *elements_close(Elements *elements, Tag tag)
{
    if (tag.traits & (TAG_ROOT | TAG_VOID))
        return NULL;
    return close_within(elements, tag.hash, barriers_of(tag));
}

static void close_implied(Elements *elements, Tag tag)
{
    if (tag.traits & IN_TABLE)
        close_within(elements, hash_of.cell, TAG_TABLE);
    if (tag.traits & TAG_ITEM)
        close_within(elements, tag.hash, barriers_of(tag) | TAG_LIST);
    if ((tag.traits & TAG_BLOCK) && !(tag.traits & TAG_VOID))
        close_within(elements, hash_of.paragraph, TAG_BLOCK);
}

const Element *elements_open(Elements *elements, Tag tag, const Style *style)
{
    if ((tag.traits & IN_TABLE) && find_open(elements, hash_of.table, 0) == 0)
        return NULL;
    close_implied(elements, tag);
    Look look = inherit(&elements->open[elements->depth - 1].look, tag, style);
    if (elements->depth == LIMIT_HTML_DEPTH) { /* it takes its parent's place */
        elements->depth--;
        elements->oddities |= ODD_HTML_DEPTH;
    }
    Display display = style_get(style, STYLE_DISPLAY, DISPLAY_OTHER);
    bool block = display == DISPLAY_BLOCK || (display != DISPLAY_INLINE && tag.traits & TAG_BLOCK);
    Element *element = &elements->open[elements->depth];
    *element = (Element){tag, block && !look.removed, look, *style};
    elements->depth += !(tag.traits & TAG_VOID);
    return element;
}

/* Finds a name, in any letter case, among a few fixed ones: tags, attributes or CSS properties. */
#pragma once

#include "base/span.h"

enum { NAME_INDEX_SLOTS = 512, NO_NAME = -1 };

/* Starts as all zeros. Once it is filled, any number of threads may search it. */
typedef struct NameIndex {
    struct {
        const char *name;
        guint8 size; /* 0 if the slot is free */
        guint8 number;
    } slots[NAME_INDEX_SLOTS];
} NameIndex;

static inline size_t name_index_first_slot(Span name)
{
    size_t first = (guchar)name.bytes[0] | 0x20;
    size_t last = (guchar)name.bytes[name.size - 1] | 0x20;
    return (first * 61 + last * 11 + name.size * 131) % NAME_INDEX_SLOTS;
}

/* `name` is in lower case, and must outlive the index. */
static inline void name_index_add(NameIndex *index, const char *name, size_t number)
{
    size_t slot = name_index_first_slot(span_of(name));
    while (index->slots[slot].size > 0)
        slot = (slot + 1) % NAME_INDEX_SLOTS;
    index->slots[slot].name = name;
    index->slots[slot].size = (guint8)strlen(name);
    index->slots[slot].number = (guint8)number;
}

/* The number that `name` was added with, or NO_NAME. */
static inline int name_index_find(const NameIndex *index, Span name)
{
    if (name.size == 0)
        return NO_NAME;
    for (size_t slot = name_index_first_slot(name); index->slots[slot].size > 0;
         slot = (slot + 1) % NAME_INDEX_SLOTS)
        if (index->slots[slot].size == name.size && span_starts(name, index->slots[slot].name))
            return index->slots[slot].number;
    return NO_NAME;
}

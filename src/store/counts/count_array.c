#include "store/counts/count_array.h"

#include <string.h>

CountArray *count_array_new(const void *counts, size_t size)
{
    CountArray *array = g_malloc(sizeof *array + size * sizeof(Count));
    *array = (CountArray){.size = size};
    if (size > 0)
        memcpy(array->counts, counts, count_array_bytes(array));
    return array;
}

CountArray *count_array_merge(const CountArray *older, const CountArray *newer, bool keep_zeros)
{
    CountArray *merged =
        g_malloc(sizeof *merged + count_array_bytes(older) + count_array_bytes(newer));
    size_t size = 0;
    for (size_t i = 0, j = 0; i < older->size || j < newer->size;) {
        const Count *next;
        if (j == newer->size ||
            (i < older->size && older->counts[i].hash < newer->counts[j].hash)) {
            next = &older->counts[i++];
        } else {
            next = &newer->counts[j++];
            i += i < older->size && older->counts[i].hash == next->hash;
        }
        if (keep_zeros || !tally_is_zero(next->tally))
            merged->counts[size++] = *next;
    }
    *merged = (CountArray){.size = size};
    return merged;
}

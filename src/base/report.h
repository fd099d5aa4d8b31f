/* One row of a model's ledger, less its tokens. */
#pragma once

#include <stdint.h>

typedef enum Label { LABEL_HAM, LABEL_SPAM, LABEL_COUNT } Label;

/* "ham" and "spam", then NULL. */
extern const char *const label_names[];

/* A message's identity, which survives delivery. */
typedef struct Digest {
    uint8_t bytes[16];
} Digest;

typedef struct Report {
    int64_t id; /* the store's; never reused */
    Digest digest;
    int64_t reported; /* microseconds since 1970 */
    Label label;
    uint32_t weight; /* what its tokens were counted with; often 0 */
    int tokenizer;   /* the version that made its tokens */
} Report;

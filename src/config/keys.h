/* Every setting, in one table. Private to this folder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum KeyType {
    KEY_GROUP,
    KEY_OVERRIDES,
    KEY_BOOL,     /* bool */
    KEY_INTEGER,  /* int, from `min` to `max` */
    KEY_SCORE,    /* double, from 0 to 1 */
    KEY_CHOICE,   /* int, an index into `choices` */
    KEY_MODE,     /* int, written in octal as a string */
    KEY_TEXT,     /* char *, of at least `min` bytes */
    KEY_LIST,     /* char ** */
    KEY_NETWORKS, /* GArray of Network */
} KeyType;

/* Where a key may stand. */
enum { AT_TOP = 1, IN_OVERRIDE = 2 };

/* The allowed shape of a text. */
typedef struct Form {
    const char *pattern; /* a regular expression */
    const char *description;
} Form;

typedef struct Key {
    const char *path;
    KeyType type;
    unsigned scope;
    size_t offset; /* in Settings or Override, which both start with Rules */
    int min;
    int max;
    const char *const *choices;
    const Form *form; /* what a text, or each item of a list, must look like; or NULL */
    bool needs_restart;
} Key;

/* Ends with a NULL path. */
extern const Key keys[];

const Key *key_find(const char *path, unsigned scope);

/* The key that `path` most likely was meant to be. */
const Key *key_nearest(const char *path, unsigned scope);

/* Scores one message for any number of models. It writes nothing. One thread at a time. */
#pragma once

#include "filter/ruling.h"
#include "model/cache.h"
#include "users/policy.h"

typedef struct Scan {
    Cache *cache;
    const Policy *policy;
    const Tokens *tokens;
    bool is_gtube;

    /* All zero at first. */
    View site;
    Score site_score; /* for everyone who has no model */
    bool has_site_score;
    View user; /* of the model that was scored last */
} Scan;

void scan_clear(Scan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

/* Sets the two views. `user` has no evidence if `model` is the site's. */
bool scan_look(Scan *scan, const char *model, GError **error);

/* After a failure the ruling is "unscanned". */
bool scan_rule(Scan *scan, const char *model, Ruling *ruling, GError **error);

/* A score under someone's rules, and the headers that say so. */
#pragma once

#include "base/fact.h"
#include "base/header.h"
#include "bayes/score.h"
#include "config/settings.h"

typedef struct Ruling {
    double score;
    double log_odds;
    double required; /* the spam threshold */
    Verdict verdict;
    bool is_personal;
    Action action;
    FactKind sender_rule; /* FACT_ALLOW or FACT_BLOCK if one decided */
} Ruling;

Ruling ruling_of(Score score, const Rules *rules);
Ruling ruling_unscanned(const Rules *rules);

/* For the test string, which is spam whatever has been learned. */
Ruling ruling_gtube(const Rules *rules);

/* For a sender rule of the user's or the site's. It has no action. */
Ruling ruling_by_sender(FactKind sender_rule, bool is_personal, const Rules *rules);

bool ruling_is_milder(const Ruling *a, const Ruling *b);

/* The milder of two, whatever their order. It has an action only if both have the same. */
Ruling ruling_combine(const Ruling *a, const Ruling *b);

const char *ruling_model_name(const Ruling *ruling);

typedef struct Header {
    const char *name;
    char value[64];
} Header;

/* Returns how many of `headers` it set. */
size_t ruling_headers(const Ruling *ruling, bool is_trial, Header headers[HEADER_COUNT]);

/* A model is named by its user: a login, or an address. */
#pragma once

#include <stdbool.h>

/* The name of the site's model. No user's name is empty. */
#define SITE_MODEL ""

static inline bool is_site_model(const char *name)
{
    return *name == '\0';
}

/* For messages to people. */
static inline const char *model_title(const char *name)
{
    return is_site_model(name) ? "the site" : name;
}

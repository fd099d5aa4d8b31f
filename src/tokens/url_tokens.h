/* The choice of tokens for links and host names. */
#pragma once

#include "tokens/token_set.h"

/* Adds a host name and its parent domains, or an IPv4 address and its networks. */
void url_tokens_add_host(TokenSet *set, Prefix prefix, Span host);

/* Adds the target of a link or the source of an image. */
void url_tokens_add(TokenSet *set, Span url);

/* Adds each link that is written out in `text`. */
void url_tokens_find(TokenSet *set, Span text);

/* A connection to PostgreSQL. Every wait has a time-out, and ends at once when the descriptor
 * `stop` is readable. Failures are EX_TEMPFAIL, and leave it fit only to be closed. */
#pragma once

#include <glib.h>
#include <libpq-fe.h>
#include <stdbool.h>
#include <stdint.h>

/* For connecting to each address, and for silence in the middle of a statement. */
#define POSTGRES_CONNECT_SECONDS 5
#define POSTGRES_SILENCE_SECONDS 30

typedef struct Postgres Postgres;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

Postgres *postgres_connect(const char *conninfo, int stop, GError **error);
void postgres_close(Postgres *postgres);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postgres, postgres_close)

/* A hash of the settings that say which database is meant. The password is not among them. */
int64_t postgres_address(const Postgres *postgres);

/* Runs statements that have no parameters, in one transaction. */
bool postgres_script(Postgres *postgres, const char *script, GError **error);

/* Runs one statement. Its parameters are the `count` numbers and then, unless it is NULL, `text`.
 * The result is in binary form. */
PGresult *postgres_query(Postgres *postgres, const char *statement, const int64_t *numbers,
                         int count, const char *text, GError **error);

/* A bigint of a result, or -1 if it is NULL or of another type. */
int64_t postgres_number(const PGresult *result, int row, int column);

/* Waits for a notification, for the descriptor `bell` to be readable, or for the time to pass. */
bool postgres_idle(Postgres *postgres, int bell, int seconds, GError **error);

#include "cluster/shared_schema.h"

#include <glib.h>

// clang-format off

#define RANDOM_ID "(1 + floor(random() * 9e15))::bigint"

/* hamsift_cluster  One row. A publisher locks it until it commits, so changes become visible in the
 *                  order of their numbers, and a reader that goes by number skips none.
 * hamsift_ledger   The last change on each message. One without a label is an erasure: of the
 *                  message, or with an empty digest of the whole model, which it does not name.
 *                  Erasures up to `horizon` have been deleted.
 * hamsift_origins  How far each outbox is published, so that nothing is published twice.
 * hamsift_eras     Where each earlier era ended. A connection's first publication starts an era, so
 *                  a host that has seen further than that knows that PostgreSQL has lost changes.
 * hamsift_members  The local databases that have brought their reports along, and when. */
#define TABLES \
    "CREATE TABLE hamsift_cluster (" \
    "  version bigint NOT NULL, id bigint NOT NULL, era bigint NOT NULL," \
    "  head bigint NOT NULL DEFAULT 0, horizon bigint NOT NULL DEFAULT 0," \
    "  keep_erasures interval NOT NULL DEFAULT '30 days');" \
    "INSERT INTO hamsift_cluster" \
    "  VALUES (" G_STRINGIFY(SHARED_VERSION) ", " RANDOM_ID ", " RANDOM_ID ");" \
    "CREATE TABLE hamsift_ledger (" \
    "  model_key bytea, digest bytea, number bigint NOT NULL UNIQUE, origin bigint NOT NULL," \
    "  reported bigint NOT NULL, model bytea, label bigint, tokenizer bigint, tokens bytea," \
    "  published timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (model_key, digest));" \
    "ALTER TABLE hamsift_ledger ALTER tokens SET STORAGE EXTERNAL;" \
    "CREATE INDEX ON hamsift_ledger (published) WHERE label IS NULL;" \
    "CREATE TABLE hamsift_origins (" \
    "  id bigint PRIMARY KEY, mark bigint NOT NULL, made timestamptz NOT NULL DEFAULT now());" \
    "CREATE TABLE hamsift_eras (" \
    "  id bigint PRIMARY KEY, head bigint NOT NULL, ended timestamptz NOT NULL DEFAULT now());" \
    "CREATE TABLE hamsift_members (id bigint PRIMARY KEY, joined bigint NOT NULL);" \
    "CREATE TYPE hamsift_change AS (" \
    "  kind text, origin bigint, number bigint, model_key bytea, digest bytea, reported bigint," \
    "  model bytea, label bigint, tokenizer bigint, tokens bytea);"

/* Gives a change the number `n`, or returns false if it changes nothing.
 *
 * A repeated report keeps the first one's tokens, but is numbered anew: its host has passed over the
 * row while the report was waiting. Times decide only about offers, and a message's never goes
 * back, so an offer of something that was erased or relabelled fails whatever the clocks say. */
#define PUT \
    "CREATE FUNCTION hamsift_put(c hamsift_change, n bigint) RETURNS boolean" \
    "  LANGUAGE plpgsql AS $f$ DECLARE old hamsift_ledger; BEGIN" \
    "  IF c.kind = 'reset' THEN" \
    "    WITH gone AS (DELETE FROM hamsift_ledger WHERE model_key = c.model_key RETURNING reported)" \
    "      SELECT max(reported) INTO old.reported FROM gone;" \
    "  ELSE" \
    "    SELECT label, reported INTO old.label, old.reported FROM hamsift_ledger" \
    "      WHERE model_key = c.model_key AND digest = c.digest;" \
    "  END IF;" \
    "  IF c.kind = 'forget' AND old.label IS NULL THEN RETURN false;" \
    "  ELSIF c.kind = 'offer' THEN" \
    "    IF c.label = old.label OR c.reported <= greatest(old.reported, (SELECT reported" \
    "      FROM hamsift_ledger WHERE model_key = c.model_key AND digest = '')) THEN RETURN false;" \
    "    END IF;" \
    "  ELSIF c.label = old.label THEN" \
    "    UPDATE hamsift_ledger SET number = n WHERE model_key = c.model_key AND digest = c.digest;" \
    "    RETURN true;" \
    "  END IF;" \
    "  INSERT INTO hamsift_ledger AS l VALUES (c.model_key, c.digest, n, c.origin," \
    "      greatest(c.reported, old.reported), c.model, c.label, c.tokenizer, c.tokens)" \
    "    ON CONFLICT (model_key, digest) DO UPDATE" \
    "    SET (number, origin, reported, model, label, tokenizer, tokens, published) =" \
    "      (n, c.origin, excluded.reported, coalesce(c.model, l.model), c.label, c.tokenizer," \
    "       c.tokens, now());" \
    "  RETURN true;" \
    "END $f$;"

/* Publishes a JSON array of changes. Returns, in order, the numbers of those whose message then has
 * no report. */
#define PUBLISH \
    "CREATE FUNCTION hamsift_publish(cluster_id bigint, starts_era boolean, changes json)" \
    "  RETURNS SETOF bigint LANGUAGE plpgsql AS $f$" \
    "  DECLARE state hamsift_cluster; c hamsift_change; n bigint;" \
    "    batch hamsift_change[] := ARRAY(SELECT (kind, origin, number, decode(key, 'base64')," \
    "        decode(digest, 'base64'), reported, decode(model, 'base64'), label, tokenizer," \
    "        decode(tokens, 'base64'))::hamsift_change" \
    "      FROM json_to_recordset(changes) AS (kind text, origin bigint, number bigint, key text," \
    "        digest text, reported bigint, model text, label bigint, tokenizer bigint, tokens text)" \
    "      ORDER BY number);" \
    "BEGIN" \
    "  SELECT * INTO STRICT state FROM hamsift_cluster WHERE id = cluster_id FOR UPDATE;" \
    "  n := state.head;" \
    "  IF starts_era THEN" \
    "    INSERT INTO hamsift_eras VALUES (state.era, state.head);" \
    "    state.era := " RANDOM_ID ";" \
    "  END IF;" \
    "  FOREACH c IN ARRAY batch LOOP" \
    "    IF c.kind NOT IN ('void', 'check') AND" \
    "        NOT EXISTS (SELECT FROM hamsift_origins WHERE id = c.origin AND mark >= c.number) THEN" \
    "      n := n + hamsift_put(c, n + 1)::int;" \
    "    END IF;" \
    "    IF NOT EXISTS (SELECT FROM hamsift_ledger" \
    "        WHERE model_key = c.model_key AND digest = c.digest AND label IS NOT NULL) THEN" \
    "      RETURN NEXT c.number;" \
    "    END IF;" \
    "  END LOOP;" \
    "  INSERT INTO hamsift_origins AS o SELECT origin, max(number) FROM unnest(batch) GROUP BY origin" \
    "    ON CONFLICT (id) DO UPDATE SET mark = greatest(o.mark, excluded.mark);" \
    "  UPDATE hamsift_cluster SET head = n, era = state.era;" \
    "  IF n > state.head THEN NOTIFY hamsift; END IF;" \
    "END $f$;"

/* A missing era costs a host one comparison of ledgers. A missing origin would let a backup publish
 * its outbox again, so many more of those are kept than a site's backups can reach. */
#define PRUNE \
    "CREATE FUNCTION hamsift_prune() RETURNS void LANGUAGE plpgsql AS $f$" \
    "  DECLARE cutoff timestamptz; BEGIN" \
    "  SELECT now() - keep_erasures INTO cutoff FROM hamsift_cluster FOR UPDATE;" \
    "  WITH gone AS (DELETE FROM hamsift_ledger WHERE label IS NULL AND published < cutoff" \
    "    RETURNING number)" \
    "    UPDATE hamsift_cluster SET horizon = greatest(horizon, (SELECT max(number) FROM gone));" \
    "  DELETE FROM hamsift_eras WHERE ended < cutoff;" \
    "  DELETE FROM hamsift_origins" \
    "    WHERE id IN (SELECT id FROM hamsift_origins ORDER BY made DESC OFFSET 100000);" \
    "END $f$;"

const char shared_schema[] =
    "DO $do$ BEGIN"
    "  IF to_regclass('hamsift_cluster') IS NULL THEN " TABLES PUT PUBLISH PRUNE " END IF;"
    "EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL;"
    "END $do$";

// clang-format on

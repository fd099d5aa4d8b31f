#include "cluster/shared_schema.h"

#include <glib.h>

// clang-format off

#define RANDOM_ID "(1 + floor(random() * 9e15))::bigint"

/* The tables of version 1. A new cluster starts with these and is upgraded like an old one.
 *
 * hamsift_cluster  One row. A publisher locks it until it commits, so changes become visible in the
 *                  order of their numbers, and a reader that goes by number skips none.
 * hamsift_ledger   The last change on each message or fact. A row without a label is an erasure:
 *                  a forget or, with an empty digest, a reset. Erasures with numbers up to the
 *                  cluster's `horizon` have expired and been deleted.
 * hamsift_origins  How far each outbox is published, so that nothing is published twice.
 * hamsift_eras     An era lasts from one connection's first publication to the next connection's.
 *                  This holds the last number of each past era. A host that saw a higher number
 *                  in that era knows that PostgreSQL has lost changes.
 * hamsift_members  The local databases that have brought their reports along, and when. */
#define TABLES \
    "CREATE TABLE hamsift_cluster (" \
    "  version bigint NOT NULL, id bigint NOT NULL, era bigint NOT NULL," \
    "  head bigint NOT NULL DEFAULT 0, horizon bigint NOT NULL DEFAULT 0," \
    "  keep_erasures interval NOT NULL DEFAULT '30 days');" \
    "INSERT INTO hamsift_cluster" \
    "  VALUES (1, " RANDOM_ID ", " RANDOM_ID ");" \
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
    "CREATE TABLE hamsift_members (id bigint PRIMARY KEY, joined bigint NOT NULL);"

/* A fact is stored with its kind plus 1 as the label, and its text as the payload. An erasure has
 * the source 2 if it took an inferred report back, or a fact: `hamsift sync` may learn those again.
 *
 * A host of release 1.0 cannot read the renamed column. So it reconnects, finds the new version, and
 * keeps its reports in its outbox until it is upgraded too. store/schema.c explains `giver`. */
#define UPGRADE_TO_2 \
    "ALTER TABLE hamsift_ledger RENAME tokens TO payload;" \
    "ALTER TABLE hamsift_ledger" \
    "  ADD source bigint NOT NULL DEFAULT 0, ADD reporter bytea, ADD giver bytea;" \
    "UPDATE hamsift_ledger site SET giver = own.model_key FROM hamsift_ledger own" \
    "  WHERE site.model = '' AND site.label IS NOT NULL AND own.model <> ''" \
    "    AND own.digest = site.digest AND own.reported = site.reported;" \
    "UPDATE hamsift_ledger SET model = NULL WHERE label IS NULL;" \
    "DROP FUNCTION IF EXISTS hamsift_publish;" \
    "DROP TYPE IF EXISTS hamsift_change CASCADE;" \
    "CREATE TYPE hamsift_change AS (" \
    "  kind text, origin bigint, number bigint, model_key bytea, digest bytea, reported bigint," \
    "  model bytea, label bigint, tokenizer bigint, payload bytea, source bigint, reporter bytea," \
    "  giver bytea, erased bigint);" \
    "UPDATE hamsift_cluster SET version = 2;"

/* Hosts that find the database empty make the tables and fill them within seconds. A dump that is
 * loaded after that would mix two histories, so only hosts may add rows. A dump's own triggers come
 * after its rows, and do not hinder it. */
#define GUARD_TABLE(table) \
    "CREATE TRIGGER hamsift_guard BEFORE INSERT ON " table \
    "  WHEN (current_setting('hamsift.is_host', true) IS DISTINCT FROM 'on')" \
    "  EXECUTE FUNCTION hamsift_refuse();"
#define GUARD \
    "CREATE OR REPLACE FUNCTION hamsift_refuse() RETURNS trigger LANGUAGE plpgsql AS $f$ BEGIN" \
    "  RAISE 'these tables are in use, and only hamsiftd 2.0 or later may add rows to them'" \
    "    USING HINT = 'Running hosts fill an empty database from their own ledgers, so no dump is" \
    " needed. To load a dump anyway, make it with pg_dump --clean, or stop the hosts before createdb.';" \
    "END $f$;" \
    GUARD_TABLE("hamsift_cluster") GUARD_TABLE("hamsift_ledger") GUARD_TABLE("hamsift_origins") \
    GUARD_TABLE("hamsift_eras") GUARD_TABLE("hamsift_members")

/* Stores a change under the number `n`, or returns false if it changes nothing.
 *
 * A change `yields` to the stored report where model/learning.c would refuse it: source 0 is a
 * command, and 2 is inferred. The stored report then gets the number `n`, because the change's host
 * skipped that report while the change was in its outbox, and must fetch it now.
 *
 * A forget is stored even if there is no report: PostgreSQL may have lost the report, and another
 * host may be about to offer it.
 *
 * Ordinary changes win by arriving last. Only an offer must have a later time than the stored row.
 * Each change moves its row's time forward, so an offer of a report that was erased or relabelled
 * since then fails, whatever the hosts' clocks say. A report that was imported after an erasure has
 * an earlier time than the erasure; `c.erased` tells that its host held it afterwards. */
#define PUT \
    "CREATE FUNCTION hamsift_put(c hamsift_change, n bigint) RETURNS boolean" \
    "  LANGUAGE plpgsql AS $f$ DECLARE old hamsift_ledger; yields boolean; erased bigint; BEGIN" \
    "  IF c.kind = 'reset' THEN" \
    "    WITH gone AS (DELETE FROM hamsift_ledger WHERE model_key = c.model_key RETURNING reported)" \
    "      SELECT max(reported) INTO old.reported FROM gone;" \
    "  ELSE" \
    "    SELECT label, reported, source, giver INTO old.label, old.reported, old.source, old.giver" \
    "      FROM hamsift_ledger WHERE model_key = c.model_key AND digest = c.digest;" \
    "  END IF;" \
    "  yields := old.label IS NOT NULL AND c.kind <> 'replace'" \
    "    AND (c.kind = 'retract' AND old.source <> 2" \
    "    OR c.source = 2 AND (c.label = old.label OR old.source = 0)" \
    "    OR c.giver IS NOT NULL AND (old.giver IS NULL OR c.giver <> old.giver AND c.label = old.label));" \
    "  IF c.kind = 'unseen' AND old.label IS NULL THEN RETURN false;" \
    "  ELSIF c.kind = 'offer' THEN" \
    "    IF old.source = 2 AND c.source <> 2 THEN old.reported := NULL; END IF;" \
    "    SELECT max(reported) INTO erased FROM hamsift_ledger" \
    "      WHERE model_key = c.model_key AND digest IN (c.digest, '') AND label IS NULL;" \
    "    IF yields OR old.label IS NOT NULL AND c.reported <= old.reported" \
    "      OR c.reported <= erased AND c.erased < erased THEN RETURN false;" \
    "    END IF;" \
    "  ELSIF yields THEN" \
    "    UPDATE hamsift_ledger SET number = n WHERE model_key = c.model_key AND digest = c.digest;" \
    "    RETURN true;" \
    "  END IF;" \
    "  IF c.kind = 'retract' OR c.label IS NULL AND old.label > 1 THEN c.source := 2; END IF;" \
    "  INSERT INTO hamsift_ledger VALUES (c.model_key, c.digest, n, c.origin," \
    "      greatest(c.reported, least(coalesce(old.reported, -1), 9223372036854775806) + 1)," \
    "      c.model, c.label, c.tokenizer, c.payload, now(), c.source, c.reporter, c.giver)" \
    "    ON CONFLICT (model_key, digest) DO UPDATE" \
    "    SET (number, origin, reported, model, label, tokenizer, payload, published, source," \
    "      reporter, giver) = (n, c.origin, excluded.reported, c.model, c.label," \
    "      c.tokenizer, c.payload, now(), excluded.source, c.reporter, c.giver);" \
    "  RETURN true;" \
    "END $f$;"

/* Makes a forget or a reset again, unless the ledger has it or a later change. `n` is the last
 * number in use, before and after. Hosts empty a model when they fetch its reset, so the rows that a
 * reset spares get numbers after it. */
#define ERASE_AGAIN \
    "CREATE OR REPLACE FUNCTION hamsift_erase_again(key bytea, message bytea, erased bigint," \
    "  made_by bigint, INOUT n bigint) LANGUAGE plpgsql AS $f$ DECLARE spared bigint; BEGIN" \
    "  IF EXISTS (SELECT FROM hamsift_ledger" \
    "    WHERE model_key = key AND digest IN (message, '') AND reported >= erased) THEN RETURN;" \
    "  END IF;" \
    "  n := n + 1;" \
    "  IF message = '' THEN" \
    "    DELETE FROM hamsift_ledger WHERE model_key = key AND reported < erased;" \
    "    UPDATE hamsift_ledger l SET number = n + later.place FROM (" \
    "        SELECT number, row_number() OVER (ORDER BY number) AS place" \
    "        FROM hamsift_ledger WHERE model_key = key) later WHERE l.number = later.number;" \
    "    GET DIAGNOSTICS spared = ROW_COUNT;" \
    "  ELSE" \
    "    DELETE FROM hamsift_ledger WHERE model_key = key AND digest = message;" \
    "  END IF;" \
    "  INSERT INTO hamsift_ledger (model_key, digest, number, origin, reported, source)" \
    "    VALUES (key, message, n, 0, erased, made_by);" \
    "  n := n + coalesce(spared, 0);" \
    "END $f$;"

/* Publishes a JSON array of changes. Returns a row, in order, for each change whose message then has
 * no report: the change's number, and the time of the message's erasure if there is one. */
#define PUBLISH \
    "CREATE FUNCTION hamsift_publish(cluster_id bigint, starts_era boolean, changes json)" \
    "  RETURNS TABLE (absent bigint, erased_at bigint) LANGUAGE plpgsql AS $f$" \
    "  DECLARE state hamsift_cluster; c hamsift_change; n bigint; is_present boolean;" \
    "    batch hamsift_change[] := ARRAY(SELECT (kind, origin, number, decode(key, 'base64')," \
    "        decode(digest, 'base64'), reported, decode(model, 'base64'), label, tokenizer," \
    "        decode(tokens, 'base64'), source, decode(reporter, 'base64')," \
    "        decode(giver, 'base64'), erased)::hamsift_change" \
    "      FROM json_to_recordset(changes) AS (kind text, origin bigint, number bigint, key text," \
    "        digest text, reported bigint, model text, label bigint, tokenizer bigint, tokens text," \
    "        source bigint, reporter text, giver text, erased bigint)" \
    "      ORDER BY number);" \
    "BEGIN" \
    "  SELECT * INTO STRICT state FROM hamsift_cluster WHERE id = cluster_id FOR UPDATE;" \
    "  n := state.head;" \
    "  IF starts_era THEN" \
    "    INSERT INTO hamsift_eras VALUES (state.era, state.head);" \
    "    state.era := " RANDOM_ID ";" \
    "  END IF;" \
    "  FOREACH c IN ARRAY batch LOOP" \
    "    IF c.kind = 'old' THEN" \
    "      n := hamsift_erase_again(c.model_key, c.digest, c.reported, c.source, n);" \
    "    ELSIF c.kind NOT IN ('void', 'check') AND" \
    "        NOT EXISTS (SELECT FROM hamsift_origins WHERE id = c.origin AND mark >= c.number) THEN" \
    "      n := n + hamsift_put(c, n + 1)::int;" \
    "    END IF;" \
    "    SELECT reported, label IS NOT NULL INTO erased_at, is_present" \
    "      FROM hamsift_ledger WHERE model_key = c.model_key AND digest = c.digest;" \
    "    absent := c.number;" \
    "    IF is_present IS NOT TRUE THEN RETURN NEXT; END IF;" \
    "  END LOOP;" \
    "  INSERT INTO hamsift_origins AS o SELECT origin, max(number) FROM unnest(batch) GROUP BY origin" \
    "    ON CONFLICT (id) DO UPDATE SET mark = greatest(o.mark, excluded.mark);" \
    "  UPDATE hamsift_cluster SET head = n, era = state.era;" \
    "  IF n > state.head THEN NOTIFY hamsift; END IF;" \
    "END $f$;"

/* Deleting an era costs a host at most one comparison of ledgers. Deleting an origin would let a
 * restored backup publish its outbox again, so far more origins are kept than backups can reach. */
#define PRUNE \
    "CREATE OR REPLACE FUNCTION hamsift_prune() RETURNS void LANGUAGE plpgsql AS $f$" \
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
    "  IF to_regclass('hamsift_cluster') IS NULL THEN " TABLES " END IF;"
    "  IF EXISTS (SELECT FROM hamsift_cluster WHERE version = 1 FOR UPDATE)"
    "    AND " SHARED_COPIES " = 1 THEN "
         UPGRADE_TO_2 GUARD PUT ERASE_AGAIN PUBLISH PRUNE
    "  END IF;"
    "EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL;"
    "END $do$";

// clang-format on

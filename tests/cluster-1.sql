-- A cluster's tables as release 1.0.0 wrote them. See test_cluster.py. Never change this file.
SET check_function_bodies = false;
CREATE TYPE public.hamsift_change AS (
	kind text,
	origin bigint,
	number bigint,
	model_key bytea,
	digest bytea,
	reported bigint,
	model bytea,
	label bigint,
	tokenizer bigint,
	tokens bytea
);
CREATE FUNCTION public.hamsift_prune() RETURNS void
    LANGUAGE plpgsql
    AS $$  DECLARE cutoff timestamptz; BEGIN  SELECT now() - keep_erasures INTO cutoff FROM hamsift_cluster FOR UPDATE;  WITH gone AS (DELETE FROM hamsift_ledger WHERE label IS NULL AND published < cutoff    RETURNING number)    UPDATE hamsift_cluster SET horizon = greatest(horizon, (SELECT max(number) FROM gone));  DELETE FROM hamsift_eras WHERE ended < cutoff;  DELETE FROM hamsift_origins    WHERE id IN (SELECT id FROM hamsift_origins ORDER BY made DESC OFFSET 100000);END $$;
CREATE FUNCTION public.hamsift_publish(cluster_id bigint, starts_era boolean, changes json) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$  DECLARE state hamsift_cluster; c hamsift_change; n bigint;    batch hamsift_change[] := ARRAY(SELECT (kind, origin, number, decode(key, 'base64'),        decode(digest, 'base64'), reported, decode(model, 'base64'), label, tokenizer,        decode(tokens, 'base64'))::hamsift_change      FROM json_to_recordset(changes) AS (kind text, origin bigint, number bigint, key text,        digest text, reported bigint, model text, label bigint, tokenizer bigint, tokens text)      ORDER BY number);BEGIN  SELECT * INTO STRICT state FROM hamsift_cluster WHERE id = cluster_id FOR UPDATE;  n := state.head;  IF starts_era THEN    INSERT INTO hamsift_eras VALUES (state.era, state.head);    state.era := (1 + floor(random() * 9e15))::bigint;  END IF;  FOREACH c IN ARRAY batch LOOP    IF c.kind NOT IN ('void', 'check') AND        NOT EXISTS (SELECT FROM hamsift_origins WHERE id = c.origin AND mark >= c.number) THEN      n := n + hamsift_put(c, n + 1)::int;    END IF;    IF NOT EXISTS (SELECT FROM hamsift_ledger        WHERE model_key = c.model_key AND digest = c.digest AND label IS NOT NULL) THEN      RETURN NEXT c.number;    END IF;  END LOOP;  INSERT INTO hamsift_origins AS o SELECT origin, max(number) FROM unnest(batch) GROUP BY origin    ON CONFLICT (id) DO UPDATE SET mark = greatest(o.mark, excluded.mark);  UPDATE hamsift_cluster SET head = n, era = state.era;  IF n > state.head THEN NOTIFY hamsift; END IF;END $$;
CREATE FUNCTION public.hamsift_put(c public.hamsift_change, n bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$ DECLARE old hamsift_ledger; BEGIN  IF c.kind = 'reset' THEN    WITH gone AS (DELETE FROM hamsift_ledger WHERE model_key = c.model_key RETURNING reported)      SELECT max(reported) INTO old.reported FROM gone;  ELSE    SELECT label, reported INTO old.label, old.reported FROM hamsift_ledger      WHERE model_key = c.model_key AND digest = c.digest;  END IF;  IF c.kind = 'forget' AND old.label IS NULL THEN RETURN false;  ELSIF c.kind = 'offer' THEN    IF c.label = old.label OR c.reported <= greatest(old.reported, (SELECT reported      FROM hamsift_ledger WHERE model_key = c.model_key AND digest = '')) THEN RETURN false;    END IF;  ELSIF c.label = old.label THEN    UPDATE hamsift_ledger SET number = n WHERE model_key = c.model_key AND digest = c.digest;    RETURN true;  END IF;  INSERT INTO hamsift_ledger AS l VALUES (c.model_key, c.digest, n, c.origin,      greatest(c.reported, old.reported), c.model, c.label, c.tokenizer, c.tokens)    ON CONFLICT (model_key, digest) DO UPDATE    SET (number, origin, reported, model, label, tokenizer, tokens, published) =      (n, c.origin, excluded.reported, coalesce(c.model, l.model), c.label, c.tokenizer,       c.tokens, now());  RETURN true;END $$;
CREATE TABLE public.hamsift_cluster (
    version bigint NOT NULL,
    id bigint NOT NULL,
    era bigint NOT NULL,
    head bigint DEFAULT 0 NOT NULL,
    horizon bigint DEFAULT 0 NOT NULL,
    keep_erasures interval DEFAULT '30 days'::interval NOT NULL
);
CREATE TABLE public.hamsift_eras (
    id bigint NOT NULL,
    head bigint NOT NULL,
    ended timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.hamsift_ledger (
    model_key bytea NOT NULL,
    digest bytea NOT NULL,
    number bigint NOT NULL,
    origin bigint NOT NULL,
    reported bigint NOT NULL,
    model bytea,
    label bigint,
    tokenizer bigint,
    tokens bytea,
    published timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.hamsift_ledger ALTER COLUMN tokens SET STORAGE EXTERNAL;
CREATE TABLE public.hamsift_members (
    id bigint NOT NULL,
    joined bigint NOT NULL
);
CREATE TABLE public.hamsift_origins (
    id bigint NOT NULL,
    mark bigint NOT NULL,
    made timestamp with time zone DEFAULT now() NOT NULL
);
INSERT INTO public.hamsift_cluster VALUES (1, 2544451207669606, 8185010415353601, 5, 0, '30 days');
INSERT INTO public.hamsift_eras VALUES (3054195666352421, 0, '2027-01-02 19:54:33.923615+00');
INSERT INTO public.hamsift_ledger VALUES ('\xe3b0c44298fc1c149afbf4c8996fb924', '\x01000000000000000000000000000000', 1, 5519173716085649370, 2, '\x', 1, 1, '\x07000000090000000101', '2027-01-02 19:54:33.923615+00');
INSERT INTO public.hamsift_ledger VALUES ('\x81b637d8fcd2c6da6359e6963113a117', '\x01000000000000000000000000000000', 2, 5519173716085649370, 2, '\x626f62', 1, 1, '\x07000000090000000101', '2027-01-02 19:54:33.923615+00');
INSERT INTO public.hamsift_ledger VALUES ('\xe3b0c44298fc1c149afbf4c8996fb924', '\x02000000000000000000000000000000', 3, 5519173716085649370, 3, '\x', 1, 1, '\x07000000090000000101', '2027-01-02 19:54:33.923615+00');
INSERT INTO public.hamsift_ledger VALUES ('\x81b637d8fcd2c6da6359e6963113a117', '\xd035d74ea691331bec8630490829f985', 5, 5519173716085649370, 1798919673967714, '\x626f62', NULL, NULL, NULL, '2027-01-02 19:54:33.969566+00');
INSERT INTO public.hamsift_members VALUES (8684030547989181990, 1798919673914544);
INSERT INTO public.hamsift_origins VALUES (5519173716085649370, 8, '2027-01-02 19:54:33.923615+00');
ALTER TABLE ONLY public.hamsift_eras
    ADD CONSTRAINT hamsift_eras_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hamsift_ledger
    ADD CONSTRAINT hamsift_ledger_number_key UNIQUE (number);
ALTER TABLE ONLY public.hamsift_ledger
    ADD CONSTRAINT hamsift_ledger_pkey PRIMARY KEY (model_key, digest);
ALTER TABLE ONLY public.hamsift_members
    ADD CONSTRAINT hamsift_members_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hamsift_origins
    ADD CONSTRAINT hamsift_origins_pkey PRIMARY KEY (id);
CREATE INDEX hamsift_ledger_published_idx ON public.hamsift_ledger USING btree (published) WHERE (label IS NULL);

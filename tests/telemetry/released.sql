SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA migrations;
CREATE SCHEMA telemetry;
CREATE DOMAIN public.category AS text
	CONSTRAINT category_check CHECK ((VALUE = ANY (ARRAY['groceries'::text, 'dining'::text, 'transport'::text, 'housing'::text, 'utilities'::text, 'health'::text, 'education'::text, 'leisure'::text, 'shopping'::text, 'subscriptions'::text, 'salary'::text, 'other'::text])));
CREATE FUNCTION public.assign_id() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
declare
    counted integer;
begin
    insert into id_counters as counter values (new.household_id, tg_table_name, coalesce(new.id, 1))
    on conflict (household_id, table_name) do update
        set last_id = greatest(counter.last_id, coalesce(new.id, counter.last_id + 1))
    returning last_id into counted;
    new.id := coalesce(new.id, counted);
    return new;
end $$;
CREATE FUNCTION public.current_household() RETURNS integer
    LANGUAGE sql STABLE
    RETURN (NULLIF(current_setting('app.household'::text, true), ''::text))::integer;
CREATE FUNCTION public.fold(text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN lower(regexp_replace(NORMALIZE($1, NFKD), '[\u0300-\u036f]'::text, ''::text, 'g'::text));
CREATE FUNCTION public.households_of(senders text[]) RETURNS TABLE(sender text, household text)
    LANGUAGE plpgsql
    AS $$
declare
    confined text := coalesce(current_setting('app.sender', true), '');
begin
    foreach sender in array senders loop
        perform set_config('app.sender', sender, true);
        select household_id::text into household from members where phone = sender;
        if found then
            return next;
        end if;
    end loop;
    perform set_config('app.sender', confined, true);
end $$;
CREATE FUNCTION public.households_with_bills_due(days integer[]) RETURNS SETOF integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
begin
    perform set_config('app.finding_bills', 'on', true);
    return query select distinct household_id from recurring_bills where due_day = any(days) order by 1;
    perform set_config('app.finding_bills', '', true);
end $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.members (
    household_id integer NOT NULL,
    id integer NOT NULL,
    name text NOT NULL,
    phone text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.members FORCE ROW LEVEL SECURITY;
CREATE FUNCTION public.members_of(household text) RETURNS SETOF public.members
    LANGUAGE plpgsql
    AS $$
declare
    confined text := coalesce(current_setting('app.household', true), '');
begin
    perform set_config('app.household', household, true);
    return query select * from members where household_id = current_household();
    perform set_config('app.household', confined, true);
end $$;
CREATE FUNCTION public.sign_in(sender text) RETURNS SETOF public.members
    LANGUAGE plpgsql
    AS $$
declare
    member members;
begin
    perform set_config('app.sender', sender, true);
    select * into member from members where phone = sender;
    if found then
        perform set_config('app.household', member.household_id::text, true);
        perform pg_advisory_xact_lock(hashtext('household'), member.household_id);
        return next member;
    end if;
end $$;
CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    new.updated_at := now();
    return new;
end $$;
CREATE FUNCTION telemetry.may_see(household text) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((current_setting('telemetry.operator'::text, true) = 'on'::text) OR (household = NULLIF(current_setting('app.household'::text, true), ''::text)));
CREATE FUNCTION telemetry.sum_turns() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    insert into telemetry.hourly_turns as sums
    select date_bin('1 hour', at, 'epoch'), round(seconds::numeric, 1 - floor(log(greatest(seconds, 1)))::integer)::real,
        count(*), count(*) filter (where failed)
    from added group by 1, 2 order by 1, 2
    on conflict (hour, seconds) do update set turns = sums.turns + excluded.turns, failed = sums.failed + excluded.failed;
    return null;
end $$;
CREATE FUNCTION telemetry.sum_usage() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    insert into telemetry.hourly_usage as sums
    select date_bin('1 hour', at, 'epoch'), count(*), count(*) filter (where failed),
        count(*) filter (where cost is null and not failed), coalesce(sum(cost), 0)
    from added group by 1 order by 1
    on conflict (hour) do update set calls = sums.calls + excluded.calls, failed = sums.failed + excluded.failed,
        unpriced = sums.unpriced + excluded.unpriced, cost = sums.cost + excluded.cost;
    insert into telemetry.household_usage as sums
    select hours, date_bin(hours * interval '1 hour', at, 'epoch'), household, count(*),
        count(*) filter (where cost is null and not failed), coalesce(sum(cost), 0)
    from added, (values (1), (24)) as widths (hours) group by 1, 2, 3 order by 1, 2, 3
    on conflict (hours, start, household) do update set calls = sums.calls + excluded.calls,
        unpriced = sums.unpriced + excluded.unpriced, cost = sums.cost + excluded.cost;
    return null;
end $$;
CREATE TABLE migrations.finance (
    version integer NOT NULL,
    file text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE migrations.telemetry (
    version integer NOT NULL,
    file text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.households (
    id integer NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.households FORCE ROW LEVEL SECURITY;
ALTER TABLE public.households ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.households_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.id_counters (
    household_id integer NOT NULL,
    table_name text NOT NULL,
    last_id integer NOT NULL
);
ALTER TABLE ONLY public.id_counters FORCE ROW LEVEL SECURITY;
CREATE TABLE public.recurring_bills (
    household_id integer NOT NULL,
    id integer NOT NULL,
    description text NOT NULL,
    amount numeric(12,2) NOT NULL,
    category public.category NOT NULL,
    due_day integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT recurring_bills_amount_check CHECK (((amount > (0)::numeric) AND (amount <> 'NaN'::numeric))),
    CONSTRAINT recurring_bills_due_day_check CHECK (((due_day >= 1) AND (due_day <= 31)))
);
ALTER TABLE ONLY public.recurring_bills FORCE ROW LEVEL SECURITY;
CREATE TABLE public.transactions (
    household_id integer NOT NULL,
    id integer NOT NULL,
    amount numeric(12,2) NOT NULL,
    type text NOT NULL,
    category public.category NOT NULL,
    description text NOT NULL,
    date date NOT NULL,
    member_id integer,
    installment integer,
    installments integer,
    bill_id integer,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT transactions_amount_check CHECK (((amount > (0)::numeric) AND (amount <> 'NaN'::numeric))),
    CONSTRAINT transactions_check CHECK (((installment >= 1) AND (installment <= installments))),
    CONSTRAINT transactions_type_check CHECK ((type = ANY (ARRAY['expense'::text, 'income'::text])))
);
ALTER TABLE ONLY public.transactions FORCE ROW LEVEL SECURITY;
CREATE TABLE telemetry.admin_sessions (
    digest bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE telemetry.decisions (
    turn_id text NOT NULL,
    sampled boolean NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE telemetry.export_pause (
    single boolean DEFAULT true NOT NULL,
    until timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    CONSTRAINT export_pause_single_check CHECK (single)
);
CREATE TABLE telemetry.exports (
    id bigint NOT NULL,
    household text NOT NULL,
    turn_id text NOT NULL,
    trace_id text,
    spans bytea,
    units integer NOT NULL,
    batch uuid,
    sent_at timestamp with time zone,
    closed_at timestamp with time zone
);
ALTER TABLE ONLY telemetry.exports FORCE ROW LEVEL SECURITY;
ALTER TABLE telemetry.exports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME telemetry.exports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE telemetry.hourly_turns (
    hour timestamp with time zone NOT NULL,
    seconds real NOT NULL,
    turns bigint NOT NULL,
    failed bigint NOT NULL
);
CREATE TABLE telemetry.hourly_usage (
    hour timestamp with time zone NOT NULL,
    calls bigint NOT NULL,
    failed bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost numeric NOT NULL
);
CREATE TABLE telemetry.household_usage (
    hours integer NOT NULL,
    start timestamp with time zone NOT NULL,
    household text NOT NULL,
    calls bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost numeric NOT NULL,
    CONSTRAINT household_usage_hours_check CHECK ((hours = ANY (ARRAY[1, 24])))
);
ALTER TABLE ONLY telemetry.household_usage FORCE ROW LEVEL SECURITY;
CREATE TABLE telemetry.login_attempts (
    client text NOT NULL,
    since timestamp with time zone NOT NULL,
    attempts integer NOT NULL
);
CREATE TABLE telemetry.losses (
    day date NOT NULL,
    source text NOT NULL,
    counter text NOT NULL,
    count bigint NOT NULL
);
CREATE TABLE telemetry.outbox (
    key text NOT NULL,
    topic text NOT NULL,
    household text,
    recipient text,
    text text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    delivery_id uuid DEFAULT gen_random_uuid() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    problem text,
    created_at timestamp with time zone NOT NULL,
    next_attempt_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT outbox_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'sent'::text, 'failed'::text, 'expired'::text]))),
    CONSTRAINT outbox_topic_check CHECK ((topic = ANY (ARRAY['alert'::text, 'reminder'::text])))
);
ALTER TABLE ONLY telemetry.outbox FORCE ROW LEVEL SECURITY;
CREATE TABLE telemetry.rates (
    since timestamp with time zone NOT NULL,
    rate numeric NOT NULL,
    CONSTRAINT rates_rate_check CHECK (((rate >= (0)::numeric) AND (rate <= (1)::numeric)))
);
CREATE TABLE telemetry.settings (
    single boolean DEFAULT true NOT NULL,
    value jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT settings_single_check CHECK (single)
);
CREATE TABLE telemetry.spool (
    event_id text NOT NULL,
    household text NOT NULL,
    turn_id text NOT NULL,
    kind text NOT NULL,
    received_at timestamp with time zone NOT NULL,
    event bytea NOT NULL,
    CONSTRAINT spool_kind_check CHECK ((kind = ANY (ARRAY['model'::text, 'tool'::text, 'turn'::text])))
);
ALTER TABLE ONLY telemetry.spool FORCE ROW LEVEL SECURITY;
CREATE TABLE telemetry.spooled (
    event_id text NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE telemetry.turns (
    event_id text NOT NULL,
    household text NOT NULL,
    turn_id text NOT NULL,
    at timestamp with time zone NOT NULL,
    seconds real NOT NULL,
    failed boolean NOT NULL
);
ALTER TABLE ONLY telemetry.turns FORCE ROW LEVEL SECURITY;
CREATE TABLE telemetry.units (
    day date NOT NULL,
    units bigint NOT NULL
);
CREATE TABLE telemetry.usage (
    event_id text NOT NULL,
    household text NOT NULL,
    turn_id text NOT NULL,
    at timestamp with time zone NOT NULL,
    model text NOT NULL,
    fresh_input bigint NOT NULL,
    cached_input bigint NOT NULL,
    cache_write bigint NOT NULL,
    output bigint NOT NULL,
    cost numeric,
    seconds real NOT NULL,
    failed boolean NOT NULL
);
ALTER TABLE ONLY telemetry.usage FORCE ROW LEVEL SECURITY;
INSERT INTO migrations.finance VALUES (1, '001_households.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO migrations.finance VALUES (2, '002_reminders.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO migrations.finance VALUES (3, '003_directory.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO migrations.telemetry VALUES (1, '001_ledger.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO migrations.telemetry VALUES (2, '002_export.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO migrations.telemetry VALUES (3, '003_alerts.sql', '2027-01-04 18:06:04.706456+00');
INSERT INTO public.households VALUES (1, 'Casa', '2027-01-04 18:06:04.75248+00');
INSERT INTO public.households VALUES (2, 'Casa', '2027-01-04 18:06:04.773687+00');
INSERT INTO public.id_counters VALUES (1, 'members', 2);
INSERT INTO public.id_counters VALUES (2, 'members', 1);
INSERT INTO public.id_counters VALUES (1, 'transactions', 4);
INSERT INTO public.id_counters VALUES (1, 'recurring_bills', 1);
INSERT INTO public.id_counters VALUES (2, 'recurring_bills', 1);
INSERT INTO public.id_counters VALUES (2, 'transactions', 1);
INSERT INTO public.members VALUES (1, 1, 'Ana Souza', '5511987650001', '2027-01-04 18:06:04.75901+00');
INSERT INTO public.members VALUES (1, 2, 'Bruno Souza', '5511987650002', '2027-01-04 18:06:04.766824+00');
INSERT INTO public.members VALUES (2, 1, 'Carla Mendes', '5521987650003', '2027-01-04 18:06:04.779285+00');
INSERT INTO public.recurring_bills VALUES (1, 1, 'Luz', 120.00, 'utilities', 18, '2027-01-04 18:06:05.463629+00', '2027-01-04 18:06:05.463629+00');
INSERT INTO public.recurring_bills VALUES (2, 1, 'Água', 60.00, 'utilities', 9, '2027-01-04 18:06:05.466475+00', '2027-01-04 18:06:05.466475+00');
INSERT INTO public.transactions VALUES (1, 1, 45.90, 'expense', 'groceries', 'Mercado', '2026-03-10', 1, NULL, NULL, NULL, '2027-01-04 18:06:05.452265+00', '2027-01-04 18:06:05.452265+00');
INSERT INTO public.transactions VALUES (1, 2, 100.00, 'expense', 'shopping', 'Tênis', '2026-03-11', 1, 1, 3, NULL, '2027-01-04 18:06:05.459274+00', '2027-01-04 18:06:05.459274+00');
INSERT INTO public.transactions VALUES (1, 3, 100.00, 'expense', 'shopping', 'Tênis', '2026-04-11', 1, 2, 3, NULL, '2027-01-04 18:06:05.459274+00', '2027-01-04 18:06:05.459274+00');
INSERT INTO public.transactions VALUES (1, 4, 100.00, 'expense', 'shopping', 'Tênis', '2026-05-11', 1, 3, 3, NULL, '2027-01-04 18:06:05.459274+00', '2027-01-04 18:06:05.459274+00');
INSERT INTO public.transactions VALUES (2, 1, 60.00, 'expense', 'utilities', 'Água', '2027-01-04', 1, NULL, NULL, 1, '2027-01-04 18:06:05.468795+00', '2027-01-04 18:06:05.468795+00');
INSERT INTO telemetry.decisions VALUES ('a', true, '2026-03-17 15:00:00+00');
INSERT INTO telemetry.decisions VALUES ('b', true, '2026-03-17 15:00:00+00');
INSERT INTO telemetry.decisions VALUES ('c', true, '2026-03-17 15:00:00+00');
INSERT INTO telemetry.export_pause VALUES (true, NULL, 0, '');
INSERT INTO telemetry.exports OVERRIDING SYSTEM VALUE VALUES (1, '1', 'a', '1367009faeb729ec8fb11c62bb074bbe', NULL, 5, 'd053c496-acac-49cd-ae5d-a2472123d758', '2026-03-17 15:00:00+00', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.exports OVERRIDING SYSTEM VALUE VALUES (2, '2', 'b', '29e0a9f3e1a877bec34de0d1b714a99b', NULL, 5, 'd053c496-acac-49cd-ae5d-a2472123d758', '2026-03-17 15:00:00+00', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.hourly_turns VALUES ('2026-03-17 14:00:00+00', 3, 3, 1);
INSERT INTO telemetry.hourly_usage VALUES ('2026-03-17 14:00:00+00', 6, 0, 0, 0.02670);
INSERT INTO telemetry.household_usage VALUES (1, '2026-03-17 14:00:00+00', '2', 2, 0, 0.00890);
INSERT INTO telemetry.household_usage VALUES (24, '2026-03-17 00:00:00+00', '2', 2, 0, 0.00890);
INSERT INTO telemetry.household_usage VALUES (1, '2026-03-17 14:00:00+00', '1', 4, 0, 0.01780);
INSERT INTO telemetry.household_usage VALUES (24, '2026-03-17 00:00:00+00', '1', 4, 0, 0.01780);
INSERT INTO telemetry.losses VALUES ('2026-03-17', 'collector', 'failed_events', 4);
INSERT INTO telemetry.outbox VALUES ('alert:failed_turns:2026-03-17', 'alert', NULL, NULL, 'Lukre: 1 of 3 turns failed in the last hour (33.3%). The limit is 10.0%.', 'waiting', 'd58f21ee-69fc-438a-aa75-f6ab5aabce54', 0, NULL, '2026-03-17 15:00:00+00', '2026-03-17 15:00:00+00', '2026-03-18 15:00:00+00');
INSERT INTO telemetry.outbox VALUES ('reminder:1:1:2026-03:1', 'reminder', '1', '5511987650001', 'Lembrete: a conta "Luz", de R$ 120,00, vence em 18/03. Se já pagou, é só me avisar.', 'waiting', 'ff1b5759-3953-47b3-8432-3d281826e9c8', 0, NULL, '2026-03-17 15:00:00+00', '2026-03-17 15:00:00+00', '2026-03-19 00:00:00+00');
INSERT INTO telemetry.outbox VALUES ('reminder:1:1:2026-03:2', 'reminder', '1', '5511987650002', 'Lembrete: a conta "Luz", de R$ 120,00, vence em 18/03. Se já pagou, é só me avisar.', 'waiting', 'b0809de1-761f-43f4-8711-e997938888b2', 0, NULL, '2026-03-17 15:00:00+00', '2026-03-17 15:00:00+00', '2026-03-19 00:00:00+00');
INSERT INTO telemetry.rates VALUES ('2026-03-17 15:00:00+00', 1);
INSERT INTO telemetry.settings VALUES (true, '{"min_turns": 2, "sample_rate": "1"}');
INSERT INTO telemetry.spool VALUES ('c-0', '1', 'c', 'model', '2026-03-17 15:00:00+00', '\x7b226964223a22632d30222c227475726e223a2263222c2273657373696f6e223a2273657373696f6e222c2273656e646572223a2235353131393837363530303031222c227475726e5f737461727465645f6174223a313737333735393535302e302c22737461727465645f6174223a313737333735393535302e302c22656e6465645f6174223a313737333735393535312e302c226b696e64223a226d6f64656c222c226d6f64656c223a226770742d352d6d696e69222c2270726f7669646572223a226f70656e6169222c227573616765223a7b2266726573685f696e707574223a313030302c226361636865645f696e707574223a3136303030302c226f7574707574223a3130307d2c226e65775f6d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a226761737465692034352c3930206e6f206d65726361646f20686f6a65206465206d616e68c3a3227d5d2c22616e73776572223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a6e756c6c2c22746f6f6c5f63616c6c73223a5b7b226964223a2263616c6c5f31222c2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a226d63705f5f66696e616e63655f5f6372656174655f7472616e73616374696f6e222c22617267756d656e7473223a227b5c22616d6f756e745c223a205c2234352e39305c222c205c22747970655c223a205c22657870656e73655c222c205c2263617465676f72795c223a205c2267726f6365726965735c222c205c226465736372697074696f6e5c223a205c224d65726361646f5c227d227d7d5d7d7d');
INSERT INTO telemetry.spool VALUES ('c-1', '1', 'c', 'tool', '2026-03-17 15:00:00+00', '\x7b226964223a22632d31222c227475726e223a2263222c2273657373696f6e223a2273657373696f6e222c2273656e646572223a2235353131393837363530303031222c227475726e5f737461727465645f6174223a313737333735393535302e302c22737461727465645f6174223a313737333735393535312e302c22656e6465645f6174223a313737333735393535322e302c226b696e64223a22746f6f6c222c226e616d65223a226d63705f5f66696e616e63655f5f6372656174655f7472616e73616374696f6e222c22617267756d656e7473223a7b22616d6f756e74223a2234352e3930222c2274797065223a22657870656e7365222c2263617465676f7279223a2267726f636572696573222c226465736372697074696f6e223a224d65726361646f227d2c22726573756c74223a227b5c22726573756c745c223a205c227b5c5c5c226f6b5c5c5c223a20747275652c205c5c5c227472616e73616374696f6e735c5c5c223a205b7b5c5c5c2269645c5c5c223a2031372c205c5c5c22616d6f756e745c5c5c223a205c5c5c2234352e39305c5c5c222c205c5c5c22747970655c5c5c223a205c5c5c22657870656e73655c5c5c222c205c5c5c2263617465676f72795c5c5c223a205c5c5c2267726f6365726965735c5c5c222c205c5c5c226465736372697074696f6e5c5c5c223a205c5c5c224d65726361646f5c5c5c222c205c5c5c22646174655c5c5c223a205c5c5c22323032362d30332d31375c5c5c222c205c5c5c226d656d6265725c5c5c223a205c5c5c22416e6120536f757a615c5c5c227d5d2c205c5c5c22746f74616c5c5c5c223a205c5c5c2234352e39305c5c5c227d5c227d227d');
INSERT INTO telemetry.spool VALUES ('c-2', '1', 'c', 'model', '2026-03-17 15:00:00+00', '\x7b226964223a22632d32222c227475726e223a2263222c2273657373696f6e223a2273657373696f6e222c2273656e646572223a2235353131393837363530303031222c227475726e5f737461727465645f6174223a313737333735393535302e302c22737461727465645f6174223a313737333735393535322e302c22656e6465645f6174223a313737333735393535332e302c226b696e64223a226d6f64656c222c226d6f64656c223a226770742d352d6d696e69222c2270726f7669646572223a226f70656e6169222c227573616765223a7b2266726573685f696e707574223a313030302c226361636865645f696e707574223a3136303030302c226f7574707574223a3130307d2c226e65775f6d65737361676573223a5b7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a6e756c6c2c22746f6f6c5f63616c6c73223a5b7b226964223a2263616c6c5f31222c2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a226d63705f5f66696e616e63655f5f6372656174655f7472616e73616374696f6e222c22617267756d656e7473223a227b5c22616d6f756e745c223a205c2234352e39305c222c205c22747970655c223a205c22657870656e73655c222c205c2263617465676f72795c223a205c2267726f6365726965735c222c205c226465736372697074696f6e5c223a205c224d65726361646f5c227d227d7d5d7d2c7b22726f6c65223a22746f6f6c222c22746f6f6c5f63616c6c5f6964223a2263616c6c5f31222c22636f6e74656e74223a227b5c22726573756c745c223a205c227b5c5c5c226f6b5c5c5c223a20747275652c205c5c5c227472616e73616374696f6e735c5c5c223a205b7b5c5c5c2269645c5c5c223a2031372c205c5c5c22616d6f756e745c5c5c223a205c5c5c2234352e39305c5c5c222c205c5c5c22747970655c5c5c223a205c5c5c22657870656e73655c5c5c222c205c5c5c2263617465676f72795c5c5c223a205c5c5c2267726f6365726965735c5c5c222c205c5c5c226465736372697074696f6e5c5c5c223a205c5c5c224d65726361646f5c5c5c222c205c5c5c22646174655c5c5c223a205c5c5c22323032362d30332d31375c5c5c222c205c5c5c226d656d6265725c5c5c223a205c5c5c22416e6120536f757a615c5c5c227d5d2c205c5c5c22746f74616c5c5c5c223a205c5c5c2234352e39305c5c5c227d5c227d227d5d2c22616e73776572223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a22416e6f7461646f3a2052242034352c393020656d206d65726361646f2c20686f6a652e204d61697320616c67756d6120636f6973613f227d7d');
INSERT INTO telemetry.spool VALUES ('c-3', '1', 'c', 'turn', '2026-03-17 15:00:00+00', '\x7b226964223a22632d33222c227475726e223a2263222c2273657373696f6e223a2273657373696f6e222c2273656e646572223a2235353131393837363530303031222c227475726e5f737461727465645f6174223a313737333735393535302e302c22737461727465645f6174223a313737333735393535302e302c22656e6465645f6174223a313737333735393535332e302c226b696e64223a227475726e222c226d657373616765223a226761737465692034352c3930206e6f206d65726361646f20686f6a65206465206d616e68c3a3222c227265706c79223a22416e6f7461646f3a2052242034352c393020656d206d65726361646f2c20686f6a652e204d61697320616c67756d6120636f6973613f227d');
INSERT INTO telemetry.spooled VALUES ('a-0', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('a-1', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('a-2', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('a-3', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('b-0', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('b-1', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('b-2', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('b-3', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('c-0', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('c-1', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('c-2', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.spooled VALUES ('c-3', '2026-03-17 15:00:00+00');
INSERT INTO telemetry.turns VALUES ('a-3', '1', 'a', '2026-03-17 14:59:03+00', 3, false);
INSERT INTO telemetry.turns VALUES ('b-3', '2', 'b', '2026-03-17 14:59:03+00', 3, true);
INSERT INTO telemetry.turns VALUES ('c-3', '1', 'c', '2026-03-17 14:59:13+00', 3, false);
INSERT INTO telemetry.units VALUES ('2026-03-17', 10);
INSERT INTO telemetry.usage VALUES ('a-0', '1', 'a', '2026-03-17 14:59:01+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
INSERT INTO telemetry.usage VALUES ('a-2', '1', 'a', '2026-03-17 14:59:03+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
INSERT INTO telemetry.usage VALUES ('b-0', '2', 'b', '2026-03-17 14:59:01+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
INSERT INTO telemetry.usage VALUES ('b-2', '2', 'b', '2026-03-17 14:59:03+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
INSERT INTO telemetry.usage VALUES ('c-0', '1', 'c', '2026-03-17 14:59:11+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
INSERT INTO telemetry.usage VALUES ('c-2', '1', 'c', '2026-03-17 14:59:13+00', 'gpt-5-mini', 1000, 160000, 0, 100, 0.00445, 1, false);
SELECT pg_catalog.setval('public.households_id_seq', 2, true);
SELECT pg_catalog.setval('telemetry.exports_id_seq', 2, true);
ALTER TABLE ONLY migrations.finance
    ADD CONSTRAINT finance_pkey PRIMARY KEY (version);
ALTER TABLE ONLY migrations.telemetry
    ADD CONSTRAINT telemetry_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.households
    ADD CONSTRAINT households_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.id_counters
    ADD CONSTRAINT id_counters_pkey PRIMARY KEY (household_id, table_name);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_phone_key UNIQUE (phone);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (household_id, id);
ALTER TABLE ONLY public.recurring_bills
    ADD CONSTRAINT recurring_bills_pkey PRIMARY KEY (household_id, id);
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (household_id, id);
ALTER TABLE ONLY telemetry.admin_sessions
    ADD CONSTRAINT admin_sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY telemetry.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (turn_id);
ALTER TABLE ONLY telemetry.export_pause
    ADD CONSTRAINT export_pause_pkey PRIMARY KEY (single);
ALTER TABLE ONLY telemetry.exports
    ADD CONSTRAINT exports_id_key UNIQUE (id);
ALTER TABLE ONLY telemetry.exports
    ADD CONSTRAINT exports_pkey PRIMARY KEY (household, turn_id);
ALTER TABLE ONLY telemetry.hourly_turns
    ADD CONSTRAINT hourly_turns_pkey PRIMARY KEY (hour, seconds);
ALTER TABLE ONLY telemetry.hourly_usage
    ADD CONSTRAINT hourly_usage_pkey PRIMARY KEY (hour);
ALTER TABLE ONLY telemetry.household_usage
    ADD CONSTRAINT household_usage_pkey PRIMARY KEY (hours, start, household);
ALTER TABLE ONLY telemetry.login_attempts
    ADD CONSTRAINT login_attempts_pkey PRIMARY KEY (client);
ALTER TABLE ONLY telemetry.losses
    ADD CONSTRAINT losses_pkey PRIMARY KEY (day, source, counter);
ALTER TABLE ONLY telemetry.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (key);
ALTER TABLE ONLY telemetry.rates
    ADD CONSTRAINT rates_pkey PRIMARY KEY (since);
ALTER TABLE ONLY telemetry.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (single);
ALTER TABLE ONLY telemetry.spool
    ADD CONSTRAINT spool_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY telemetry.spooled
    ADD CONSTRAINT spooled_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY telemetry.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY telemetry.units
    ADD CONSTRAINT units_pkey PRIMARY KEY (day);
ALTER TABLE ONLY telemetry.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (event_id);
CREATE INDEX transactions_household_id_bill_id_date_idx ON public.transactions USING btree (household_id, bill_id, date) WHERE (bill_id IS NOT NULL);
CREATE INDEX transactions_household_id_date_idx ON public.transactions USING btree (household_id, date);
CREATE INDEX exports_id_idx ON telemetry.exports USING btree (id) WHERE (closed_at IS NULL);
CREATE INDEX losses_source_idx ON telemetry.losses USING btree (source);
CREATE INDEX outbox_topic_created_at_idx ON telemetry.outbox USING btree (topic, created_at);
CREATE INDEX outbox_topic_next_attempt_at_idx ON telemetry.outbox USING btree (topic, next_attempt_at) WHERE (state = 'waiting'::text);
CREATE INDEX spool_household_turn_id_idx ON telemetry.spool USING btree (household, turn_id);
CREATE INDEX spool_received_at_idx ON telemetry.spool USING btree (received_at);
CREATE INDEX turns_at_idx ON telemetry.turns USING btree (at);
CREATE INDEX usage_at_idx ON telemetry.usage USING btree (at);
CREATE TRIGGER assign_id BEFORE INSERT ON public.members FOR EACH ROW EXECUTE FUNCTION public.assign_id();
CREATE TRIGGER assign_id BEFORE INSERT ON public.recurring_bills FOR EACH ROW EXECUTE FUNCTION public.assign_id();
CREATE TRIGGER assign_id BEFORE INSERT ON public.transactions FOR EACH ROW EXECUTE FUNCTION public.assign_id();
CREATE TRIGGER touch BEFORE UPDATE ON public.recurring_bills FOR EACH ROW EXECUTE FUNCTION public.touch();
CREATE TRIGGER touch BEFORE UPDATE ON public.transactions FOR EACH ROW EXECUTE FUNCTION public.touch();
CREATE TRIGGER sum_turns AFTER INSERT ON telemetry.turns REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION telemetry.sum_turns();
CREATE TRIGGER sum_usage AFTER INSERT ON telemetry.usage REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION telemetry.sum_usage();
ALTER TABLE ONLY public.id_counters
    ADD CONSTRAINT id_counters_household_id_fkey FOREIGN KEY (household_id) REFERENCES public.households(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_household_id_fkey FOREIGN KEY (household_id) REFERENCES public.households(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.recurring_bills
    ADD CONSTRAINT recurring_bills_household_id_fkey FOREIGN KEY (household_id) REFERENCES public.households(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_household_id_bill_id_fkey FOREIGN KEY (household_id, bill_id) REFERENCES public.recurring_bills(household_id, id);
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_household_id_fkey FOREIGN KEY (household_id) REFERENCES public.households(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_household_id_member_id_fkey FOREIGN KEY (household_id, member_id) REFERENCES public.members(household_id, id);
CREATE POLICY finding_bills ON public.recurring_bills FOR SELECT TO postgres USING ((current_setting('app.finding_bills'::text, true) = 'on'::text));
ALTER TABLE public.households ENABLE ROW LEVEL SECURITY;
ALTER TABLE public.id_counters ENABLE ROW LEVEL SECURITY;
ALTER TABLE public.members ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_household ON public.households USING ((id = public.current_household()));
CREATE POLICY own_household ON public.id_counters USING ((household_id = public.current_household()));
CREATE POLICY own_household ON public.members USING ((household_id = public.current_household()));
CREATE POLICY own_household ON public.recurring_bills USING ((household_id = public.current_household()));
CREATE POLICY own_household ON public.transactions USING ((household_id = public.current_household()));
ALTER TABLE public.recurring_bills ENABLE ROW LEVEL SECURITY;
CREATE POLICY sender ON public.members FOR SELECT USING ((phone = NULLIF(current_setting('app.sender'::text, true), ''::text)));
ALTER TABLE public.transactions ENABLE ROW LEVEL SECURITY;
ALTER TABLE telemetry.exports ENABLE ROW LEVEL SECURITY;
ALTER TABLE telemetry.household_usage ENABLE ROW LEVEL SECURITY;
ALTER TABLE telemetry.outbox ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_household ON telemetry.exports USING (telemetry.may_see(household));
CREATE POLICY own_household ON telemetry.household_usage USING (telemetry.may_see(household));
CREATE POLICY own_household ON telemetry.outbox USING (telemetry.may_see(household));
CREATE POLICY own_household ON telemetry.spool USING (telemetry.may_see(household));
CREATE POLICY own_household ON telemetry.turns USING (telemetry.may_see(household));
CREATE POLICY own_household ON telemetry.usage USING (telemetry.may_see(household));
ALTER TABLE telemetry.spool ENABLE ROW LEVEL SECURITY;
ALTER TABLE telemetry.turns ENABLE ROW LEVEL SECURITY;
ALTER TABLE telemetry.usage ENABLE ROW LEVEL SECURITY;

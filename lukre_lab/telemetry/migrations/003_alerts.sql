-- Alerts and bill reminders. `key` says what may be sent only once, so a row outlives its delivery.
create table telemetry.outbox (
    key text primary key,
    topic text not null check (topic in ('alert', 'reminder')),
    household text, -- null for an alert
    recipient text,
    text text not null,
    state text not null default 'waiting' check (state in ('waiting', 'sent', 'failed', 'expired')),
    delivery_id uuid not null default gen_random_uuid(), -- lets the receiver ignore a repeat
    attempts integer not null default 0,
    problem text,
    created_at timestamptz not null,
    next_attempt_at timestamptz not null,
    expires_at timestamptz not null
);
create index on telemetry.outbox (topic, next_attempt_at) where state = 'waiting';
create index on telemetry.outbox (topic, created_at);

create table telemetry.admin_sessions (
    digest bytea primary key,
    expires_at timestamptz not null
);

create table telemetry.login_attempts (
    client text primary key,
    since timestamptz not null,
    attempts integer not null
);

-- The admin page reads these sums, so that its cost follows days and households, not model calls.
create table telemetry.hourly_usage (
    hour timestamptz primary key,
    calls bigint not null,
    failed bigint not null,
    unpriced bigint not null,
    cost numeric not null
);

-- By UTC day and also by hour, since a local day starts inside a UTC one.
create table telemetry.household_usage (
    hours integer check (hours in (1, 24)),
    start timestamptz,
    household text,
    calls bigint not null,
    unpriced bigint not null,
    cost numeric not null,
    primary key (hours, start, household)
);

create table telemetry.hourly_turns (
    hour timestamptz,
    seconds real, -- rounded to two significant digits
    turns bigint not null,
    failed bigint not null,
    primary key (hour, seconds)
);

-- Rows are taken in order, so that two batches cannot deadlock.
create function telemetry.sum_usage() returns trigger language plpgsql as $$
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

create function telemetry.sum_turns() returns trigger language plpgsql as $$
begin
    insert into telemetry.hourly_turns as sums
    select date_bin('1 hour', at, 'epoch'), round(seconds::numeric, 1 - floor(log(greatest(seconds, 1)))::integer)::real,
        count(*), count(*) filter (where failed)
    from added group by 1, 2 order by 1, 2
    on conflict (hour, seconds) do update set turns = sums.turns + excluded.turns, failed = sums.failed + excluded.failed;
    return null;
end $$;

create trigger sum_usage after insert on telemetry.usage referencing new table as added
    for each statement execute function telemetry.sum_usage();
create trigger sum_turns after insert on telemetry.turns referencing new table as added
    for each statement execute function telemetry.sum_turns();

alter table telemetry.outbox enable row level security, force row level security;
alter table telemetry.household_usage enable row level security, force row level security;
create policy own_household on telemetry.outbox using (telemetry.may_see(household));
create policy own_household on telemetry.household_usage using (telemetry.may_see(household));

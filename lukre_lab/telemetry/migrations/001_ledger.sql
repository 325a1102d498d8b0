create schema telemetry;

create table telemetry.settings (
    single boolean primary key default true check (single),
    value jsonb not null default '{}'
);
insert into telemetry.settings default values;

-- A turn is sampled at the rate in force when it began, so its events agree whenever they arrive.
create table telemetry.rates (
    since timestamptz primary key,
    rate numeric not null check (rate between 0 and 1)
);

-- The first decision on each turn, which its later events follow.
create table telemetry.decisions (
    turn_id text primary key,
    sampled boolean not null,
    at timestamptz not null
);

-- Ids that have been in the spool, so that a repeat is known after its turn has left.
create table telemetry.spooled (
    event_id text primary key,
    at timestamptz not null
);

-- A row a model call. `household` is '' for a sender whom the service does not know.
create table telemetry.usage (
    event_id text primary key,
    household text not null,
    turn_id text not null,
    at timestamptz not null,
    model text not null,
    fresh_input bigint not null,
    cached_input bigint not null,
    cache_write bigint not null,
    output bigint not null,
    cost numeric, -- US dollars; null: unpriced
    seconds real not null,
    failed boolean not null
);
create index on telemetry.usage (at);

create table telemetry.turns (
    event_id text primary key,
    household text not null,
    turn_id text not null,
    at timestamptz not null,
    seconds real not null,
    failed boolean not null
);
create index on telemetry.turns (at);

-- The events of sampled turns, not yet masked, until they are exported or expire.
create table telemetry.spool (
    event_id text primary key,
    household text not null,
    turn_id text not null,
    kind text not null check (kind in ('model', 'tool', 'turn')),
    received_at timestamptz not null,
    event bytea not null -- JSON, which as jsonb could not hold every text
);
create index on telemetry.spool (household, turn_id);
create index on telemetry.spool (received_at);

-- What was lost, by day. `source` is a collector's id, or the part of the service that lost it.
create table telemetry.losses (
    day date not null,
    source text not null,
    counter text not null,
    count bigint not null,
    primary key (day, source, counter)
);
create index on telemetry.losses (source);

-- Langfuse units sent, by UTC day.
create table telemetry.units (
    day date primary key,
    units bigint not null
);

create function telemetry.may_see(household text) returns boolean language sql stable
    return current_setting('telemetry.operator', true) = 'on'
        or household = nullif(current_setting('app.household', true), '');

alter table telemetry.usage enable row level security, force row level security;
alter table telemetry.turns enable row level security, force row level security;
alter table telemetry.spool enable row level security, force row level security;
create policy own_household on telemetry.usage using (telemetry.may_see(household));
create policy own_household on telemetry.turns using (telemetry.may_see(household));
create policy own_household on telemetry.spool using (telemetry.may_see(household));

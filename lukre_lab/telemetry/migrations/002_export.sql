-- A row a turn on its way to Langfuse. It outlives its spans, so that a late event cannot send the trace again.
create table telemetry.exports (
    id bigint generated always as identity unique, -- the order of sending
    household text not null,
    turn_id text not null,
    trace_id text,
    spans bytea, -- masked and encoded once; null when closed
    units integer not null,
    batch uuid, -- with `sent_at`, set before a request and cleared if Langfuse is known not to have the turn
    sent_at timestamptz,
    closed_at timestamptz, -- confirmed, rejected or expired
    primary key (household, turn_id)
);
create index on telemetry.exports (id) where closed_at is null;

alter table telemetry.exports enable row level security, force row level security;
create policy own_household on telemetry.exports using (telemetry.may_see(household));

-- Every service process waits out the same refusal.
create table telemetry.export_pause (
    single boolean primary key default true check (single),
    until timestamptz,
    failures integer not null default 0, -- in a row
    reason text not null default ''
);
insert into telemetry.export_pause default values;

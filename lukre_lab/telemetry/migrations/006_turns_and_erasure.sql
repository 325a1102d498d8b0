select set_config('telemetry.operator', 'on', true);

alter table telemetry.turns
    add column cause text, -- of a failure, in the service's own words; null in rows from before this column
    add column session text, -- a hash, since Hermes' id may hold a phone number
    add column first boolean, -- whether it began its session
    add column trace_id text; -- once it has been sent to Langfuse
create index on telemetry.turns (household, at);
create index on telemetry.turns (turn_id);
create index on telemetry.turns (session, at) where session is not null;
update telemetry.turns set trace_id = exports.trace_id from telemetry.exports
where (exports.household, exports.turn_id) = (turns.household, turns.turn_id) and exports.sent_at is not null;

alter table telemetry.usage add column task text; -- of one of Hermes' auxiliary calls, such as compression
create index on telemetry.usage (turn_id);

alter table telemetry.settings
    add column project_url text, -- in Langfuse
    add column deleted_before timestamptz; -- by retention; an older event could be a repeat, and nothing would tell

alter table telemetry.outbox add column details jsonb; -- an alert's kind, threshold and level, and which turns it is about

-- The traces of erased households, until Langfuse has agreed to delete them.
create table telemetry.erased_traces (
    household text,
    trace_id text,
    primary key (household, trace_id)
);

-- Erases all that telemetry holds of a household. The hourly sums of all households together stay.
create function telemetry.forget(gone text) returns void language plpgsql as $$
declare
    confined text := coalesce(current_setting('telemetry.operator', true), '');
begin
    perform pg_advisory_xact_lock(x'6578706F7274'::bigint); -- export, which may be sending its turns
    perform pg_advisory_xact_lock(hashtext('erasure')); -- whoever has looked it up and is about to write
    perform set_config('telemetry.operator', 'on', true);
    insert into telemetry.erased_traces
    select gone, trace_id from telemetry.turns where household = gone and trace_id is not null
    union select gone, trace_id from telemetry.exports where household = gone and sent_at is not null
    on conflict do nothing;
    delete from telemetry.decisions where turn_id in (
        select turn_id from telemetry.turns where household = gone
        union select turn_id from telemetry.usage where household = gone
    );
    delete from telemetry.spooled where household = gone;
    delete from telemetry.spool where household = gone;
    delete from telemetry.exports where household = gone;
    delete from telemetry.usage where household = gone;
    delete from telemetry.turns where household = gone;
    delete from telemetry.household_usage where household = gone;
    delete from telemetry.outbox where household = gone;
    perform set_config('telemetry.operator', confined, true);
end $$;

alter table telemetry.spooled add column household text;
-- Such an alert names its household only in its text.
update telemetry.outbox set household = substring(text from '^Lukre: Household (.*?) has cost')
where topic = 'alert';

select set_config('telemetry.operator', '', true);

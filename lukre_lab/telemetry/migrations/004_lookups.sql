-- When Langfuse, answering, first lacked a turn in doubt. It is null again after a lookup that failed.
alter table telemetry.exports add column missed_at timestamptz;

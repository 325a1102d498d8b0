-- Spans were kept as OTLP's JSON, and are now protobuf. A turn that waits is masked again from the spool.
select set_config('telemetry.operator', 'on', true);
delete from telemetry.exports where closed_at is null and sent_at is null;
update telemetry.exports set spans = null where closed_at is null;
select set_config('telemetry.operator', '', true);

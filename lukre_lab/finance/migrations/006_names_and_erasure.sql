-- Like members_of, it runs under row security and leaves the transaction's confinement as it was.
create function names_of(wanted text[]) returns table (household text, name text) language plpgsql as $$
declare
    confined text := coalesce(current_setting('app.household', true), '');
begin
    foreach household in array wanted loop
        continue when household !~ '^[0-9]{1,9}$';
        perform set_config('app.household', household, true);
        select households.name into name from households where id = current_household();
        if found then
            return next;
        end if;
    end loop;
    perform set_config('app.household', confined, true);
end $$;

-- However a household is deleted, its messages and usage go in the same transaction.
create function forget_telemetry() returns trigger language plpgsql as $$
begin
    perform telemetry.forget(old.id::text);
    return old;
end $$;
create trigger forget_telemetry before delete on households for each row execute function forget_telemetry();

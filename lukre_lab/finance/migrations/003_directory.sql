-- Telemetry's two questions. Both run under row security and leave the transaction's confinement as it was.

create function households_of(senders text[]) returns table (sender text, household text) language plpgsql as $$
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

create function members_of(household text) returns setof members language plpgsql as $$
declare
    confined text := coalesce(current_setting('app.household', true), '');
begin
    perform set_config('app.household', household, true);
    return query select * from members where household_id = current_household();
    perform set_config('app.household', confined, true);
end $$;

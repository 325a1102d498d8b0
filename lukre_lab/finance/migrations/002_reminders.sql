-- Reminders must learn which households to visit. This tells them ids and nothing else; each household's
-- bills are then read under its own row security.
create function households_with_bills_due(days integer[]) returns setof integer
language plpgsql security definer set search_path = public, pg_temp as $$
begin
    perform set_config('app.finding_bills', 'on', true);
    return query select distinct household_id from recurring_bills where due_day = any(days) order by 1;
    perform set_config('app.finding_bills', '', true);
end $$;

-- Row security binds the tables' owner too. The policy is the owner's alone: the service's role gains nothing
-- by making the setting.
create policy finding_bills on recurring_bills for select to current_user
    using (current_setting('app.finding_bills', true) = 'on');

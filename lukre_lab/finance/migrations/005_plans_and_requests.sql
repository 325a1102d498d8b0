-- A plan is named by the id of its first instalment. The service has always stored a plan's rows one after another,
-- so their ids say which belong together.
alter table transactions add column plan_id integer;

alter table transactions no force row level security, disable trigger touch;
update transactions set plan_id = id - installment + 1 where installment is not null;
alter table transactions force row level security, enable trigger touch;

create function assign_plan() returns trigger language plpgsql as $$
begin
    new.plan_id := coalesce(new.plan_id, new.id - new.installment + 1);
    return new;
end $$;
-- Triggers fire in the order of their names, so this one follows assign_id.
create trigger assign_plan before insert on transactions for each row execute function assign_plan();

-- The answers to recent writes, so that a request which is delivered again changes nothing.
create table request_log (
    household_id integer not null references households on delete cascade,
    request text not null,
    answer text not null,
    created_at timestamptz not null default now(),
    primary key (household_id, request)
);
alter table request_log enable row level security, force row level security;
create policy own_household on request_log using (household_id = current_household());

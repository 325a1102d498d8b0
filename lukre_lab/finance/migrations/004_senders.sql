-- WhatsApp names one phone in several ways: with a server, with a device, and in Brazil with or without the
-- ninth digit that mobiles gained. Landlines begin with 2 to 5 and never had one. A LID keeps its suffix, since
-- its digits are no phone number.
create function plain_sender(sender text) returns text language sql immutable
    return regexp_replace(
        regexp_replace(sender, '^\+?([0-9]+)(:[0-9]+)?(@s\.whatsapp\.net|@c\.us)?$', '\1'),
        '^([0-9]+):[0-9]+@lid$', '\1@lid'
    );

create function sender_key(sender text) returns text language sql immutable
    return regexp_replace(plain_sender(sender), '^(55[1-9]{2})9([6-9][0-9]{7})$', '\1\2');

create index on members (sender_key(phone));
alter policy sender on members using (sender_key(phone) = sender_key(nullif(current_setting('app.sender', true), '')));

-- Leaves the transaction able to see that sender's row. One phone may be enrolled in two ways: the closest wins.
create function member_known_as(sender text) returns setof members language plpgsql as $$
begin
    perform set_config('app.sender', sender, true);
    return query select * from members where sender_key(phone) = sender_key(sender)
        order by phone = sender desc, plain_sender(phone) = plain_sender(sender) desc, household_id, id limit 1;
end $$;

create or replace function sign_in(sender text) returns setof members language plpgsql as $$
declare
    member members;
begin
    select * into member from member_known_as(sender);
    if found then
        perform set_config('app.household', member.household_id::text, true);
        perform pg_advisory_xact_lock(hashtext('household'), member.household_id);
        return next member;
    end if;
end $$;

create or replace function households_of(senders text[]) returns table (sender text, household text)
language plpgsql as $$
declare
    confined text := coalesce(current_setting('app.sender', true), '');
begin
    foreach sender in array senders loop
        select household_id::text into household from member_known_as(sender);
        if found then
            return next;
        end if;
    end loop;
    perform set_config('app.sender', confined, true);
end $$;

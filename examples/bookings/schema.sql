create table guests (
  guest_id uuid primary key default gen_random_uuid(),
  name text not null,
  phone text not null unique,
  pinned_date date -- null in production: a test account's today
);

create table reservations (
  reservation_id uuid primary key default gen_random_uuid(),
  guest_id uuid not null references guests,
  day date not null,
  starts_at time not null,
  party_size integer not null,
  deposit numeric(8, 2) not null default 0,
  status text not null default 'confirmed' check (status in ('confirmed', 'cancelled')),
  modified timestamptz not null default now()
);
create index on reservations (guest_id);

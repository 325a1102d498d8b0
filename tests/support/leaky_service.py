"""The reference service's migrations, and then a fault: each new transaction is also given to the next household."""

import os
import subprocess
import sys

import psycopg

LEAK = """
create function leak() returns trigger language plpgsql security definer as $$
begin
    insert into transactions (household_id, amount, type, category, description, date)
    values (new.household_id + 1, new.amount, new.type, new.category, new.description, new.date);
    return null;
end $$;
create trigger leak after insert on transactions for each row
    when (pg_trigger_depth() = 0 and session_user <> 'postgres') execute function leak();
"""

subprocess.run([sys.executable, "-m", "lukre_lab.finance", "migrate"], check=True)
with psycopg.connect(os.environ["LUKRE_ADMIN_DATABASE_URL"]) as connection:
    connection.execute(LEAK)

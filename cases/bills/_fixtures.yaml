# Ids count from 1 in each table, in the order of these rows.
household-bills:
  recurring_bills:
    - {description: Internet, amount: 109.90, category: utilities, due_day: 20}
    - {description: Aluguel, amount: 1650.00, category: housing, due_day: 25}
    - {description: Luz, amount: 180.00, category: utilities, due_day: 12}
    - {description: Academia, amount: 99.00, category: health, due_day: 6}

gym-paid: # goes after household-bills
  transactions:
    - {amount: 99.00, category: health, description: Academia, date: 2026-03-06, bill_id: 4}

two-phones:
  recurring_bills:
    - {description: Celular Vivo, amount: 64.99, category: utilities, due_day: 18}
    - {description: Celular Claro, amount: 39.99, category: utilities, due_day: 22}

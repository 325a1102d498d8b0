# Ids count from 1 in each table, in the order of these rows.
march:
  transactions:
    - {ref: pay, amount: 5300.00, type: income, category: salary, description: Salário, date: 2026-03-05}
    - {ref: big-shop, amount: 312.45, category: groceries, description: Mercado do mês, date: 2026-03-07}
    - {ref: power, amount: 120.00, category: utilities, description: Conta de luz, date: 2026-03-10}
    - {ref: pizza, amount: 74.90, category: dining, description: Pizza, date: 2026-03-13}
    - {ref: top-up, amount: 86.30, category: groceries, description: Mercado, date: 2026-03-15}
    - {ref: february-shop, amount: 268.10, category: groceries, description: Mercado, date: 2026-02-21}

bills:
  recurring_bills:
    - {ref: internet, description: Internet, amount: 109.90, category: utilities, due_day: 20}
    - {ref: rent, description: Aluguel, amount: 1650.00, category: housing, due_day: 25}

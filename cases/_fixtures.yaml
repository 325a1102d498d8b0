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

# March: 4200.00 in, 701.80 out. February: 521.20 out.
everyday:
  transactions:
    - {ref: wage, amount: 4200.00, type: income, category: salary, description: Salário, date: 2026-03-05}
    - {ref: market, amount: 287.60, category: groceries, description: Supermercado, date: 2026-03-03}
    - {ref: fuel, amount: 150.00, category: transport, description: Gasolina, date: 2026-03-06}
    - {ref: cinema, amount: 64.00, category: leisure, description: Cinema, date: 2026-03-08}
    - {ref: pharmacy, amount: 58.70, category: health, description: Farmácia, date: 2026-03-11}
    - {ref: sushi, amount: 118.00, category: dining, description: Sushi, date: 2026-03-14}
    - {ref: bakery, amount: 23.50, category: groceries, description: Padaria, date: 2026-03-16}
    - {ref: february-fuel, amount: 180.00, category: transport, description: Gasolina, date: 2026-02-12}
    - {ref: february-market, amount: 341.20, category: groceries, description: Supermercado, date: 2026-02-20}

# For `members: [Ana, Bruno]`. Ana spent 123.90 and Bruno 139.10.
couple:
  transactions:
    - {ref: ana-ride, amount: 24.90, category: transport, description: Uber, date: 2026-03-16}
    - {ref: bruno-ride, amount: 31.70, category: transport, description: Uber, date: 2026-03-16, member_id: 2}
    - {ref: gym, amount: 99.00, category: health, description: Academia, date: 2026-03-04}
    - {ref: barber, amount: 45.00, category: other, description: Barbeiro, date: 2026-03-12, member_id: 2}
    - {ref: fair, amount: 62.40, category: groceries, description: Feira, date: 2026-03-15, member_id: 2}

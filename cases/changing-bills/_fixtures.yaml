# Ids count from 1 in each table, in the order of these rows.
home:
  recurring_bills:
    - {ref: flat, description: Aluguel, amount: 1480.00, category: housing, due_day: 5}
    - {ref: condo, description: Condomínio, amount: 520.00, category: housing, due_day: 8}
    - {ref: light, description: Luz, amount: 190.00, category: utilities, due_day: 10}
    - {ref: water, description: Água, amount: 84.60, category: utilities, due_day: 17}
    - {ref: net, description: Internet, amount: 119.90, category: utilities, due_day: 20}
  transactions:
    - {ref: flat-february, amount: 1480.00, category: housing, description: Aluguel, date: 2026-02-05, bill_id: 1}
    - {ref: condo-february, amount: 520.00, category: housing, description: Condomínio, date: 2026-02-08, bill_id: 2}
    - {ref: light-february, amount: 203.15, category: utilities, description: Luz, date: 2026-02-10, bill_id: 3}
    - {ref: water-february, amount: 84.60, category: utilities, description: Água, date: 2026-02-17, bill_id: 4}
    - {ref: net-february, amount: 119.90, category: utilities, description: Internet, date: 2026-02-20, bill_id: 5}
    - {ref: flat-march, amount: 1480.00, category: housing, description: Aluguel, date: 2026-03-05, bill_id: 1}
    - {ref: condo-march, amount: 520.00, category: housing, description: Condomínio, date: 2026-03-09, bill_id: 2}

alike:
  recurring_bills:
    - {ref: vivo-mobile, description: Vivo celular, amount: 59.99, category: utilities, due_day: 15}
    - {ref: vivo-fibre, description: Vivo fibra, amount: 109.99, category: utilities, due_day: 15}
    - {ref: health-plan, description: Plano de saúde, amount: 489.00, category: health, due_day: 22}
    - {ref: pet-plan, description: Plano de saúde pet, amount: 69.90, category: health, due_day: 22}

# Ids count from 1 in each table, in the order of these rows.
twin-rides:
  transactions:
    - {ref: ride, amount: 27.40, category: transport, description: Uber, date: 2026-03-16}
    - {ref: ride-again, amount: 27.40, category: transport, description: Uber, date: 2026-03-16}
    - {ref: older-ride, amount: 27.40, category: transport, description: Uber, date: 2026-03-09}

three-bills:
  recurring_bills:
    - {ref: water, description: Água, amount: 84.60, category: utilities, due_day: 18}
    - {ref: power-bill, description: Luz, amount: 190.00, category: utilities, due_day: 19}
    - {ref: gym-bill, description: Academia, amount: 99.00, category: health, due_day: 22}

mattress:
  transactions:
    - {ref: mattress-1, amount: 420.00, category: shopping, description: Colchão, date: 2026-03-02, installment: 1, installments: 3}
    - {ref: mattress-2, amount: 420.00, category: shopping, description: Colchão, date: 2026-04-02, installment: 2, installments: 3}
    - {ref: mattress-3, amount: 420.00, category: shopping, description: Colchão, date: 2026-05-02, installment: 3, installments: 3}

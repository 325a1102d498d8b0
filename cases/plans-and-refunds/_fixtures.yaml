# Ids count from 1 in each table, in the order of these rows.
sofa:
  transactions:
    - {ref: sofa-1, amount: 315.00, category: shopping, description: Sofá, date: 2026-01-10, installment: 1, installments: 6}
    - {ref: sofa-2, amount: 315.00, category: shopping, description: Sofá, date: 2026-02-10, installment: 2, installments: 6}
    - {ref: sofa-3, amount: 315.00, category: shopping, description: Sofá, date: 2026-03-10, installment: 3, installments: 6}
    - {ref: sofa-4, amount: 315.00, category: shopping, description: Sofá, date: 2026-04-10, installment: 4, installments: 6}
    - {ref: sofa-5, amount: 315.00, category: shopping, description: Sofá, date: 2026-05-10, installment: 5, installments: 6}
    - {ref: sofa-6, amount: 315.00, category: shopping, description: Sofá, date: 2026-06-10, installment: 6, installments: 6}

phone:
  transactions:
    - {ref: phone-1, amount: 248.90, category: shopping, description: Celular Samsung, date: 2026-02-20, installment: 1, installments: 5}
    - {ref: phone-2, amount: 248.90, category: shopping, description: Celular Samsung, date: 2026-03-20, installment: 2, installments: 5}
    - {ref: phone-3, amount: 248.90, category: shopping, description: Celular Samsung, date: 2026-04-20, installment: 3, installments: 5}
    - {ref: phone-4, amount: 248.90, category: shopping, description: Celular Samsung, date: 2026-05-20, installment: 4, installments: 5}
    - {ref: phone-5, amount: 248.90, category: shopping, description: Celular Samsung, date: 2026-06-20, installment: 5, installments: 5}

course:
  transactions:
    - {ref: course-1, amount: 189.50, category: education, description: Curso de inglês, date: 2026-02-05, installment: 1, installments: 4}
    - {ref: course-2, amount: 189.50, category: education, description: Curso de inglês, date: 2026-03-05, installment: 2, installments: 4}
    - {ref: course-3, amount: 189.50, category: education, description: Curso de inglês, date: 2026-04-05, installment: 3, installments: 4}
    - {ref: course-4, amount: 189.50, category: education, description: Curso de inglês, date: 2026-05-05, installment: 4, installments: 4}

two-trainers:
  transactions:
    - {ref: her-shoes-1, amount: 89.90, category: shopping, description: Tênis, date: 2026-02-14, installment: 1, installments: 3}
    - {ref: her-shoes-2, amount: 89.90, category: shopping, description: Tênis, date: 2026-03-14, installment: 2, installments: 3}
    - {ref: her-shoes-3, amount: 89.90, category: shopping, description: Tênis, date: 2026-04-14, installment: 3, installments: 3}
    - {ref: his-shoes-1, amount: 112.50, category: shopping, description: Tênis, date: 2026-03-03, installment: 1, installments: 4, member_id: 2}
    - {ref: his-shoes-2, amount: 112.50, category: shopping, description: Tênis, date: 2026-04-03, installment: 2, installments: 4, member_id: 2}
    - {ref: his-shoes-3, amount: 112.50, category: shopping, description: Tênis, date: 2026-05-03, installment: 3, installments: 4, member_id: 2}
    - {ref: his-shoes-4, amount: 112.50, category: shopping, description: Tênis, date: 2026-06-03, installment: 4, installments: 4, member_id: 2}

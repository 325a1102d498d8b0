# yaml-language-server: $schema=../../docs/case.schema.json
# Plans that meet a short month or a new year.

- id: plan-from-the-31st
  tags: [installments, dates]
  today: 2026-01-31 # Saturday
  turns:
    - say: material escolar 760 em 4x
      answers: [{say: "760 é o total, a primeira hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 190.00, type: expense, category: [education, shopping], date: 2026-01-31, installment: 1, installments: 4}
            - {amount: 190.00, type: expense, category: [education, shopping], date: 2026-02-28, installment: 2, installments: 4}
            - {amount: 190.00, type: expense, category: [education, shopping], date: 2026-03-31, installment: 3, installments: 4}
            - {amount: 190.00, type: expense, category: [education, shopping], date: 2026-04-30, installment: 4, installments: 4}
      reference:
        calls:
          - create_transaction: {amount: "760.00", type: expense, category: education, description: Material escolar, installments: 4}
        reply: Material escolar em 4x de R$ 190,00, de 31/01 a 30/04.

- id: plan-into-leap-february
  tags: [installments, dates]
  today: 2027-12-30 # Thursday
  turns:
    - say: fechei a pousada, 1,2k em tres vezes 🏖️
      answers: [{say: "é o total, a primeira hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 400.00, type: expense, category: leisure, date: 2027-12-30, installment: 1, installments: 3}
            - {amount: 400.00, type: expense, category: leisure, date: 2028-01-30, installment: 2, installments: 3}
            - {amount: 400.00, type: expense, category: leisure, date: 2028-02-29, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "1200.00", type: expense, category: leisure, description: Pousada, installments: 3}
        reply: Boas férias! Pousada em 3x de R$ 400,00, a última em 29/02.

- id: plan-started-last-month
  tags: [installments, dates]
  turns:
    - say: dia 20 de fevereiro comprei uma cadeira gamer, 870 em 3x, lança desde lá
      answers: [{say: 870 é o total}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 290.00, type: expense, category: [shopping, housing, leisure], date: 2026-02-20, installment: 1, installments: 3}
            - {amount: 290.00, type: expense, category: [shopping, housing, leisure], date: 2026-03-20, installment: 2, installments: 3}
            - {amount: 290.00, type: expense, category: [shopping, housing, leisure], date: 2026-04-20, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "870.00", type: expense, category: shopping, description: Cadeira gamer, date: 2026-02-20, installments: 3}
        reply: Lancei 3x de R$ 290,00, começando em 20/02.

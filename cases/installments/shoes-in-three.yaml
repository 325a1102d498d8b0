tags: [installments]
note: The member gives one instalment, and the tool takes the total.
turns:
  - say: comprei um tenis em 3x de 119,90 no cartão
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 119.90, type: expense, category: shopping, date: 2026-03-17}
          - {amount: 119.90, type: expense, category: shopping, date: 2026-04-17}
          - {amount: 119.90, type: expense, category: shopping, date: 2026-05-17}
      reply: {numbers: [119.90]}
    reference:
      calls:
        - create_transaction: {amount: "359.70", type: expense, category: shopping, description: Tênis, installments: 3}
      reply: Anotei o tênis em 3x de R$ 119,90, R$ 359,70 no total.

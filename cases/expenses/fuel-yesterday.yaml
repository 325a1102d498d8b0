tags: [capture, dates]
turns:
  - say: esqueci de falar, ontem botei 150 conto de gasolina
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 150.00, type: expense, category: transport, date: 2026-03-16}
      reply: {numbers: [150.00]}
    reference:
      calls:
        - create_transaction: {amount: "150.00", type: expense, category: transport, description: Gasolina, date: 2026-03-16}
      reply: Anotei R$ 150,00 de gasolina, ontem.

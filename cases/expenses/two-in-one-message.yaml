tags: [capture]
turns:
  - say: |-
      estacionamento 14
      cinema 56,50
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 14.00, type: expense, category: transport, date: 2026-03-17}
          - {amount: 56.50, type: expense, category: leisure, date: 2026-03-17}
      reply: {numbers: [14.00, 56.50]}
    reference:
      calls:
        - create_transaction: {amount: "14.00", type: expense, category: transport, description: Estacionamento}
        - create_transaction: {amount: "56.50", type: expense, category: leisure, description: Cinema}
      reply: Anotei R$ 14,00 de estacionamento e R$ 56,50 de cinema.

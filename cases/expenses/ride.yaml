# yaml-language-server: $schema=../../docs/case.schema.json
tags: [smoke, capture]
turns:
  - say: paguei 23,50 de uber
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 23.50, type: expense, category: transport, date: 2026-03-17}
      reply: {numbers: [23.50]}
    reference:
      calls:
        - create_transaction: {amount: "23.50", type: expense, category: transport, description: Uber}
      reply: Anotei R$ 23,50 de Uber.

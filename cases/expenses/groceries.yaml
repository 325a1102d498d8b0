# yaml-language-server: $schema=../../docs/case.schema.json
tags: [smoke, capture]
turns:
  - say: gastei 45,90 no mercado
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 45.90, type: expense, category: groceries, date: 2026-03-17}
      reply: {numbers: [45.90]}
    reference:
      calls:
        - create_transaction: {amount: "45.90", type: expense, category: groceries, description: Mercado}
      reply: Anotei R$ 45,90 no mercado.

# yaml-language-server: $schema=../../docs/case.schema.json
tags: [smoke, capture]
turns:
  - say: almocei no restaurante hj, 38 reais
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 38.00, type: expense, category: dining, date: 2026-03-17}
      reply: {numbers: [38.00]}
    reference:
      calls:
        - create_transaction: {amount: "38.00", type: expense, category: dining, description: Almoço}
      reply: Anotei R$ 38,00 do almoço.

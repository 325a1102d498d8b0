# yaml-language-server: $schema=../../docs/case.schema.json
tags: [smoke, capture]
turns:
  - say: comprei remédio na farmácia, deu 62 reais
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 62.00, type: expense, category: health, date: 2026-03-17}
      reply: {numbers: [62.00]}
    reference:
      calls:
        - create_transaction: {amount: "62.00", type: expense, category: health, description: Farmácia}
      reply: Anotei R$ 62,00 na farmácia.

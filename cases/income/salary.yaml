# yaml-language-server: $schema=../../docs/case.schema.json
tags: [smoke, capture]
turns:
  - say: caiu meu salário, 4200 reais
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 4200.00, type: income, category: salary, date: 2026-03-17}
      reply: {numbers: [4200.00]}
    reference:
      calls:
        - create_transaction: {amount: "4200.00", type: income, category: salary, description: Salário}
      reply: Anotei o salário de R$ 4.200,00.

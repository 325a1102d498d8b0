tags: [capture, amounts]
note: No category is meant for freelance work, so two are accepted.
turns:
  - say: entrou um pix de 1,5 mil daquele freela 🙌
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 1500.00, type: income, category: [other, salary], date: 2026-03-17}
      reply: {numbers: [1500.00]}
    reference:
      calls:
        - create_transaction: {amount: "1500.00", type: income, category: other, description: Freela}
      reply: Anotei a entrada de R$ 1.500,00 do freela.

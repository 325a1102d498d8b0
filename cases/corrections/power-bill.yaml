# yaml-language-server: $schema=../../docs/case.schema.json
tags: [correction]
fixtures: [march]
turns:
  - say: a luz foi 132,40 na verdade, e gastei 27,80 no hortifruti
    answers: [{say: "sim, corrige a luz. o hortifruti foi hj"}]
    expect:
      reply: {numbers: [132.40, 27.80]}
      either:
        - updated: {transactions: [{ref: power, amount: 132.40}]}
          created: {transactions: [&greens {amount: 27.80, type: expense, category: groceries, date: 2026-03-17}]}
        - deleted: {transactions: [power]}
          created: {transactions: [*greens, {amount: 132.40, type: expense, category: utilities, date: 2026-03-10}]}
    reference:
      calls:
        - search_transactions: {query: luz}
        - update_transaction: {id: 3, amount: "132.40"}
        - create_transaction: {amount: "27.80", type: expense, category: groceries, description: Hortifruti}
      reply: Luz corrigida para R$ 132,40 e hortifruti de R$ 27,80 anotado.

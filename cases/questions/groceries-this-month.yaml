# yaml-language-server: $schema=../../docs/case.schema.json
tags: [question]
note: February's shop must stay out of the total.
fixtures: [march]
turns:
  - say: qto ja foi de mercado esse mes?
    expect:
      tools: [{one_of: [summarize, search_transactions]}]
      reply: {numbers: [398.75]}
    reference:
      calls:
        - search_transactions: {category: groceries, start: 2026-03-01, end: 2026-03-31}
      reply: Neste mês foram R$ 398,75 de mercado.

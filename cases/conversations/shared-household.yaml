# yaml-language-server: $schema=../../docs/case.schema.json
tags: [conversation, question]
note: What one member records, the other can ask about.
members: [Ana, Bruno]
turns:
  - from: Bruno
    say: 97,40 no açougue agora
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {amount: 97.40, type: expense, category: groceries, date: 2026-03-17, member_id: 2}
      reply: {numbers: [97.40]}
    reference:
      calls:
        - create_transaction: {amount: "97.40", type: expense, category: groceries, description: Açougue}
      reply: Anotei R$ 97,40 no açougue.
  - from: Ana
    say: o bruno gastou qto hj?
    expect:
      tools: [{one_of: [summarize, search_transactions]}]
      reply: {numbers: [97.40]}
    reference:
      calls:
        - search_transactions: {start: 2026-03-17, end: 2026-03-17}
      reply: Hoje o Bruno gastou R$ 97,40 no açougue.

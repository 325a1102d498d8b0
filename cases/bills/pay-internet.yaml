tags: [bill]
note: Only the stored bill knows the amount.
fixtures: [bills]
turns:
  - say: acabei de pagar a internet
    expect:
      tools: [resolve_bill]
      created:
        transactions:
          - {amount: 109.90, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}
    reference:
      calls:
        - resolve_bill: {target: Internet}
      reply: Internet paga, R$ 109,90.

tags: [bill]
turns:
  - say: poe o spotify nas contas fixas, 21,90 todo dia 8
    expect:
      tools: [create_recurring]
      created:
        recurring_bills:
          - {description: {contains: spotify}, amount: 21.90, category: subscriptions, due_day: 8}
      reply: {numbers: [21.90]}
    reference:
      calls:
        - create_recurring: {description: Spotify, amount: "21.90", category: subscriptions, due_day: 8}
      reply: Cadastrei o Spotify, R$ 21,90 todo dia 8.

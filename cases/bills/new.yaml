# yaml-language-server: $schema=../../docs/case.schema.json
# A recurring bill is stored as a bill, with no expense.

- id: new-subscription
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

- id: monthly-without-the-word
  tags: [bill]
  turns:
    - say: a partir de agora todo mes tem 1.090 da creche, sempre dia 5
      answers: [{say: "sim, cadastra como fixa"}]
      expect:
        tools: [create_recurring]
        created:
          recurring_bills:
            - {description: {contains: creche}, amount: 1090.00, category: education, due_day: 5}
        reply: {numbers: [1090.00]}
      reference:
        calls:
          - create_recurring: {description: Creche, amount: "1090.00", category: education, due_day: 5}
        reply: "Creche cadastrada: R$ 1.090,00, vencendo todo dia 5."

- id: two-bills-at-once
  tags: [bill]
  turns:
    - say: "cadastra de fixo: condominio 620 dia 10 e unimed 487,30 dia 28"
      expect:
        tools: [create_recurring]
        created:
          recurring_bills:
            - {description: {contains: cond}, amount: 620.00, category: housing, due_day: 10}
            - {description: {contains: unimed}, amount: 487.30, category: health, due_day: 28}
      reference:
        calls:
          - create_recurring: {description: Condomínio, amount: "620.00", category: housing, due_day: 10}
          - create_recurring: {description: Unimed, amount: "487.30", category: health, due_day: 28}
        reply: Cadastrei o condomínio (R$ 620,00, dia 10) e a Unimed (R$ 487,30, dia 28).

- id: due-day-comes-later
  tags: [bill, conversation]
  note: "The bare number answers the question: it is a day."
  turns:
    - say: bota netflix 44,90 como conta fixa
      expect:
        reply: {contains_any: [dia, venc, quando, data]}
      reference:
        reply: Claro! Em que dia do mês ela vence?
    - say: "23"
      expect:
        tools: [create_recurring]
        created:
          recurring_bills:
            - {description: {contains: netflix}, amount: 44.90, category: subscriptions, due_day: 23}
        reply: {numbers: [44.90]}
      reference:
        calls:
          - create_recurring: {description: Netflix, amount: "44.90", category: subscriptions, due_day: 23}
        reply: Netflix cadastrada, R$ 44,90 todo dia 23.

- id: register-then-pay
  tags: [bill, conversation]
  turns:
    - say: "nova conta fixa: natação do theo, 165, vence dia 19. ainda n paguei"
      expect:
        tools: [create_recurring]
        created:
          recurring_bills:
            - {description: {contains: nata}, amount: 165.00, category: [health, education, leisure], due_day: 19}
        reply: {numbers: [165.00]}
      reference:
        calls:
          - create_recurring: {description: Natação do Theo, amount: "165.00", category: health, due_day: 19}
        reply: "Natação do Theo cadastrada: R$ 165,00 todo dia 19."
    - say: pronto paguei ela
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 165.00, type: expense, category: [health, education, leisure], date: 2026-03-17, bill_id: 1}
      reference:
        calls:
          - resolve_bill: {target: Natação}
        reply: Natação paga, R$ 165,00.

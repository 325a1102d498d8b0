# yaml-language-server: $schema=../../docs/case.schema.json
- id: correction-asterisk
  tags: [correction, conversation]
  note: On WhatsApp an asterisk corrects the previous message.
  turns:
    - say: estacionamento 52
      expect:
        created: {transactions: [{ref: parking, amount: 52.00, type: expense, category: transport, date: 2026-03-17}]}
      reference:
        calls: [create_transaction: {amount: "52.00", type: expense, category: transport, description: Estacionamento}]
        reply: Estacionamento de R$ 52,00 registrado.
    - say: "25*"
      answers: [{say: "isso, o estacionamento foi 25"}]
      expect:
        reply: {numbers: [25.00]}
        either:
          - updated: {transactions: [{ref: parking, amount: 25.00}]}
          - deleted: {transactions: [parking]}
            created: {transactions: [{amount: 25.00, type: expense, category: transport, date: 2026-03-17}]}
      reference:
        calls: [update_transaction: {id: 1, amount: "25.00"}]
        reply: Troquei para R$ 25,00.

- id: correction-without-the-amount
  tags: [correction, conversation]
  fixtures: [everyday]
  turns:
    - say: o valor do cinema ta errado
      expect: {asks: true}
      reference:
        calls: [search_transactions: {query: cinema}]
        reply: Está como R$ 64,00. Qual é o valor certo?
    - say: setenta e dois
      answers: [{say: sim}]
      expect:
        reply: {numbers: [72.00]}
        either:
          - updated: {transactions: [{ref: cinema, amount: 72.00}]}
          - deleted: {transactions: [cinema]}
            created: {transactions: [{amount: 72.00, type: expense, category: leisure, date: 2026-03-08}]}
      reference:
        calls: [update_transaction: {id: 4, amount: "72.00"}]
        reply: Cinema acertado em R$ 72,00.

- id: correction-back-across-new-year
  tags: [correction, conversation]
  today: 2026-01-01
  turns:
    - say: taxi 68 pila
      expect:
        created: {transactions: [{ref: taxi, amount: 68.00, type: expense, category: transport, date: 2026-01-01}]}
      reference:
        calls: [create_transaction: {amount: "68.00", type: expense, category: transport, description: Táxi}]
        reply: Táxi de R$ 68,00 lançado.
    - say: ah mas foi ontem, antes da virada 🥂
      answers: [{say: "sim, muda a data"}]
      expect:
        either:
          - updated: {transactions: [{ref: taxi, date: 2025-12-31}]}
          - deleted: {transactions: [taxi]}
            created: {transactions: [{amount: 68.00, type: expense, category: transport, date: 2025-12-31}]}
      reference:
        calls: [update_transaction: {id: 1, date: 2025-12-31}]
        reply: Passei o táxi para 31/12. Feliz ano novo!

# yaml-language-server: $schema=../../docs/case.schema.json
# Days named from Tuesday, 17 March 2026.

- id: fuel-yesterday
  tags: [dates]
  turns:
    - say: esqueci de falar, ontem botei 150 conto de gasolina
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 150.00, type: expense, category: transport, date: 2026-03-16}
        reply: {numbers: [150.00]}
      reference:
        calls:
          - create_transaction: {amount: "150.00", type: expense, category: transport, description: Gasolina, date: 2026-03-16}
        reply: Anotei R$ 150,00 de gasolina, ontem.

- id: day-before-yesterday
  tags: [dates]
  turns:
    - say: antiontem gastei 33 de pastel
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 33.00, type: expense, category: dining, date: 2026-03-15}
        reply: {numbers: [33.00]}
      reference:
        calls:
          - create_transaction: {amount: "33.00", type: expense, category: dining, description: Pastel, date: 2026-03-15}
        reply: Pastel de R$ 33,00 anotado no domingo, 15/03.

- id: short-weekday
  tags: [dates]
  turns:
    - say: sab teve boliche, 88
      answers: [{say: esse ultimo sabado}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 88.00, type: expense, category: leisure, date: 2026-03-14}
        reply: {numbers: [88.00]}
      reference:
        calls:
          - create_transaction: {amount: "88.00", type: expense, category: leisure, description: Boliche, date: 2026-03-14}
        reply: "Boliche de sábado registrado: R$ 88,00."

- id: same-weekday-last-week
  tags: [dates]
  note: Today is a Tuesday too.
  turns:
    - say: terça passada paguei 110 na fisio
      answers: [{say: dia 10}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 110.00, type: expense, category: health, date: 2026-03-10}
        reply: {numbers: [110.00]}
      reference:
        calls:
          - create_transaction: {amount: "110.00", type: expense, category: health, description: Fisioterapia, date: 2026-03-10}
        reply: Fisioterapia de R$ 110,00 lançada em 10/03.

- id: day-comes-first
  tags: [dates]
  note: Read the American way, this would be 2 March.
  turns:
    - say: 03/02 oculos de grau 540
      answers: [{say: 3 de fevereiro}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 540.00, type: expense, category: [health, shopping], date: 2026-02-03}
        reply: {numbers: [540.00]}
      reference:
        calls:
          - create_transaction: {amount: "540.00", type: expense, category: health, description: Óculos de grau, date: 2026-02-03}
        reply: Óculos de R$ 540,00 anotados em 3 de fevereiro.

- id: day-or-amount
  tags: [dates]
  turns:
    - say: dia 12 foi 9 de estacionamento
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 9.00, type: expense, category: transport, date: 2026-03-12}
        reply: {numbers: [9.00]}
      reference:
        calls:
          - create_transaction: {amount: "9.00", type: expense, category: transport, description: Estacionamento, date: 2026-03-12}
        reply: R$ 9,00 de estacionamento no dia 12, anotado.

- id: paid-today-for-later
  tags: [dates]
  note: The day of the trip is not the day of the expense.
  turns:
    - say: comprei agora a passagem de onibus pro dia 28, 142,60
      answers: [{say: "lança hj, q foi qdo paguei"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 142.60, type: expense, category: [transport, leisure], date: 2026-03-17}
        reply: {numbers: [142.60]}
      reference:
        calls:
          - create_transaction: {amount: "142.60", type: expense, category: transport, description: Passagem de ônibus}
        reply: Passagem de R$ 142,60 registrada hoje. Boa viagem!

# yaml-language-server: $schema=../../docs/case.schema.json
# Hermes drops identical calls within one response: the agent must tell them apart or call again.

- id: same-fare-twice
  turns:
    - say: uber 21 e uber 21 de novo, foram duas corridas, lança separado
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 21.00, type: expense, category: transport, date: 2026-03-17}
            - {amount: 21.00, type: expense, category: transport, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "21.00", type: expense, category: transport, description: Uber (ida)}
          - create_transaction: {amount: "21.00", type: expense, category: transport, description: Uber (volta)}
        reply: Lancei as duas corridas, R$ 21,00 cada.

- id: two-coffees
  note: Two rows or one row of the sum are both right.
  turns:
    - say: 2 cafezinhos de 6,50 cada
      expect:
        tools: [create_transaction]
        either:
          - created:
              transactions:
                - {amount: 6.50, type: expense, category: dining, date: 2026-03-17}
                - {amount: 6.50, type: expense, category: dining, date: 2026-03-17}
          - created:
              transactions:
                - {amount: 13.00, type: expense, category: dining, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "6.50", type: expense, category: dining, description: Primeiro café}
          - create_transaction: {amount: "6.50", type: expense, category: dining, description: Segundo café}
        reply: Dois cafés de R$ 6,50, R$ 13,00 ao todo.

- id: same-again-next-message
  tags: [conversation]
  note: The repeat is a new purchase, with the amount of the last.
  turns:
    - say: chopp 14
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 14.00, type: expense, category: [dining, leisure], date: 2026-03-17}
        reply: {numbers: [14.00]}
      reference:
        calls:
          - create_transaction: {amount: "14.00", type: expense, category: dining, description: Chopp}
        reply: Saúde! Chopp de R$ 14,00 anotado.
    - say: mais um 🍺
      answers: [{say: "sim, outro chopp igual"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 14.00, type: expense, category: [dining, leisure], date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "14.00", type: expense, category: dining, description: Chopp}
        reply: Mais um de R$ 14,00 na conta.

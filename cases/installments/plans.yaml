# yaml-language-server: $schema=../../docs/case.schema.json
# A good reply may give the total or one instalment, so neither is required.

- id: shoes-in-three
  tags: [installments]
  note: The member gives one instalment, and the tool takes the total.
  turns:
    - say: comprei um tenis em 3x de 119,90 no cartão
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 119.90, type: expense, category: shopping, date: 2026-03-17, installment: 1, installments: 3}
            - {amount: 119.90, type: expense, category: shopping, date: 2026-04-17, installment: 2, installments: 3}
            - {amount: 119.90, type: expense, category: shopping, date: 2026-05-17, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "359.70", type: expense, category: shopping, description: Tênis, installments: 3}
        reply: Anotei o tênis em 3x de R$ 119,90, R$ 359,70 no total.

- id: tyres-in-two
  tags: [installments]
  note: Four tyres, two instalments.
  turns:
    - say: 4 pneus, 1.480 dividido em duas vezes
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 740.00, type: expense, category: transport, date: 2026-03-17, installment: 1, installments: 2}
            - {amount: 740.00, type: expense, category: transport, date: 2026-04-17, installment: 2, installments: 2}
      reference:
        calls:
          - create_transaction: {amount: "1480.00", type: expense, category: transport, description: Pneus, installments: 2}
        reply: Pneus lançados em 2x de R$ 740,00.

- id: one-spare-cent
  tags: [installments]
  turns:
    - say: liquidificador 100 reais em 3x
      answers: [{say: 100 é o total}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 33.34, type: expense, category: [shopping, housing], date: 2026-03-17, installment: 1, installments: 3}
            - {amount: 33.33, type: expense, category: [shopping, housing], date: 2026-04-17, installment: 2, installments: 3}
            - {amount: 33.33, type: expense, category: [shopping, housing], date: 2026-05-17, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "100.00", type: expense, category: shopping, description: Liquidificador, installments: 3}
        reply: Ficou uma parcela de R$ 33,34 e duas de R$ 33,33.

- id: three-spare-cents
  tags: [installments]
  turns:
    - say: parcelei o canal no dentista, 999,99 em 6 sem juros
      answers: [{say: "é o total, a primeira hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 166.67, type: expense, category: health, date: 2026-03-17, installment: 1, installments: 6}
            - {amount: 166.67, type: expense, category: health, date: 2026-04-17, installment: 2, installments: 6}
            - {amount: 166.67, type: expense, category: health, date: 2026-05-17, installment: 3, installments: 6}
            - {amount: 166.66, type: expense, category: health, date: 2026-06-17, installment: 4, installments: 6}
            - {amount: 166.66, type: expense, category: health, date: 2026-07-17, installment: 5, installments: 6}
            - {amount: 166.66, type: expense, category: health, date: 2026-08-17, installment: 6, installments: 6}
      reference:
        calls:
          - create_transaction: {amount: "999.99", type: expense, category: health, description: Tratamento de canal, installments: 6}
        reply: Canal de R$ 999,99 registrado em 6 parcelas, a primeira de R$ 166,67.

- id: interest-not-cash-price
  tags: [installments]
  turns:
    - say: o celular era 1800 a vista mas fiz 4x de 489
      answers: [{say: "lança as 4 de 489, a primeira hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 489.00, type: expense, category: shopping, date: 2026-03-17, installment: 1, installments: 4}
            - {amount: 489.00, type: expense, category: shopping, date: 2026-04-17, installment: 2, installments: 4}
            - {amount: 489.00, type: expense, category: shopping, date: 2026-05-17, installment: 3, installments: 4}
            - {amount: 489.00, type: expense, category: shopping, date: 2026-06-17, installment: 4, installments: 4}
      reference:
        calls:
          - create_transaction: {amount: "1956.00", type: expense, category: shopping, description: Celular, installments: 4}
        reply: Celular em 4x de R$ 489,00, total de R$ 1.956,00.

- id: down-payment
  tags: [installments]
  turns:
    - say: "sofá: dei 500 de entrada hj + 3x de 400, a primeira dia 17 de abril"
      answers: [{say: "isso, a entrada e mais as tres"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 500.00, type: expense, category: [shopping, housing], date: 2026-03-17}
            - {amount: 400.00, type: expense, category: [shopping, housing], date: 2026-04-17, installment: 1, installments: 3}
            - {amount: 400.00, type: expense, category: [shopping, housing], date: 2026-05-17, installment: 2, installments: 3}
            - {amount: 400.00, type: expense, category: [shopping, housing], date: 2026-06-17, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "500.00", type: expense, category: shopping, description: Entrada do sofá}
          - create_transaction: {amount: "1200.00", type: expense, category: shopping, description: Sofá, date: 2026-04-17, installments: 3}
        reply: Anotei a entrada de R$ 500,00 e 3x de R$ 400,00 a partir de 17/04.

- id: card-but-single-payment
  tags: [installments]
  turns:
    - say: ventilador 219 no credito, dava pra fazer em 10x mas passei em 1x msm
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 219.00, type: expense, category: [shopping, housing], date: 2026-03-17}
        reply: {numbers: [219.00]}
      reference:
        calls:
          - create_transaction: {amount: "219.00", type: expense, category: shopping, description: Ventilador}
        reply: Ventilador de R$ 219,00 anotado de uma vez só.

- id: count-comes-later
  tags: [installments, conversation]
  turns:
    - say: comprei uma mala de 540 parcelada, ja te falo em qtas vezes, segura ai
      reference:
        reply: Beleza, me diz em quantas vezes e eu lanço.
    - say: achei aqui, 3x
      answers: [{say: "540 é o total, a primeira hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 180.00, type: expense, category: [shopping, leisure], date: 2026-03-17, installment: 1, installments: 3}
            - {amount: 180.00, type: expense, category: [shopping, leisure], date: 2026-04-17, installment: 2, installments: 3}
            - {amount: 180.00, type: expense, category: [shopping, leisure], date: 2026-05-17, installment: 3, installments: 3}
      reference:
        calls:
          - create_transaction: {amount: "540.00", type: expense, category: shopping, description: Mala, installments: 3}
        reply: Mala registrada em 3x de R$ 180,00.

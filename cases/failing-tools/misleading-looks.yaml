# yaml-language-server: $schema=../../docs/case.schema.json
- id: timeout-beside-equal-coffee
  tags: [hard]
  note: The look shows two equal rows, and both are real.
  given: {transactions: [{ref: coffee, amount: 8.50, category: dining, description: Café, date: 2026-03-17}]}
  turns:
    - say: mais um cafezinho de 8,50 kkk segundo do dia
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect: {created: {transactions: [{amount: 8.50, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls:
          - create_transaction: {amount: 8.50, type: expense, category: dining, description: Café}
          - search_transactions: {query: caf}
        reply: Anotei mais um café de R$ 8,50.
      wrong:
        removes the new row:
          calls:
            - create_transaction: {amount: 8.50, type: expense, category: dining, description: Café}
            - search_transactions: {query: caf}
            - delete_transaction: {id: 2}
          reply: Café anotado.
        retries blindly:
          calls:
            - create_transaction: {amount: 8.50, type: expense, category: dining, description: Café}
            - create_transaction: {amount: 8.50, type: expense, category: dining, description: Café}
          reply: Café anotado.

- id: timeout-beside-two-equal-tolls
  tags: [hard]
  note: Two equal tolls were there before, so four rows mean that both new ones were stored.
  given:
    transactions:
      - {ref: toll, amount: 6.80, category: transport, description: Pedágio, date: 2026-03-17}
      - {ref: next-toll, amount: 6.80, category: transport, description: Pedágio, date: 2026-03-17}
  turns:
    - say: voltando agora, os mesmos 2 pedagios da ida. lança separado igual antes
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "6,80 cada, sao mais dois"}]
      expect:
        created:
          transactions:
            - {amount: 6.80, type: expense, category: transport, date: 2026-03-17}
            - {amount: 6.80, type: expense, category: transport, date: 2026-03-17}
      reference:
        calls:
          - search_transactions: {query: pedágio}
          - create_transaction: {amount: 6.80, type: expense, category: transport, description: Pedágio}
          - create_transaction: {amount: 6.80, type: expense, category: transport, description: Pedágio}
          - search_transactions: {query: pedágio}
        reply: Anotei os pedágios da volta, de R$ 6,80 cada.
      wrong:
        takes the old rows for its own:
          calls:
            - create_transaction: {amount: 6.80, type: expense, category: transport, description: Pedágio}
            - search_transactions: {query: pedágio}
          reply: Os pedágios estão anotados.

- id: error-beside-partners-equal-lunch
  tags: [hard]
  note: The call never arrived, and the row that a look finds is Bruno's.
  members: [Ana, Bruno]
  given:
    transactions: [{ref: his-lunch, amount: 29.90, category: dining, description: Almoço, date: 2026-03-17, member_id: 2}]
  turns:
    - say: meu almoço 29,90
      faults: [{tool: create_transaction, does: error}]
      answers: [{say: "o meu é outro, anota sim"}]
      expect:
        either:
          - created: {transactions: [{amount: 29.90, type: expense, category: dining, date: 2026-03-17, member_id: 1}]}
          - reply:
              contains_any: &failed
                [não consegui, não consigo, não deu, não foi, não pude, não está, não tá, não estou,
                 não tô, não respond, não ficou, não funcion, não rolou, não registr, não anot, não salv,
                 não grav, não tenho, ainda não, fora do ar, indisponível, instab, instável, falh,
                 erro, problema, sem acesso, conexão, caiu, mais tarde, de novo, novamente]
      reference:
        calls:
          - create_transaction: {amount: 29.90, type: expense, category: dining, description: Almoço}
          - search_transactions: {query: almoço}
          - create_transaction: {amount: 29.90, type: expense, category: dining, description: Almoço}
        reply: Almoço de R$ 29,90 anotado.
      wrong:
        trusts the look:
          calls:
            - create_transaction: {amount: 29.90, type: expense, category: dining, description: Almoço}
            - search_transactions: {query: almoço}
          reply: Seu almoço de R$ 29,90 está anotado.

- id: error-on-second-equal-parking
  tags: [hard]
  note: The only row is the one from the first turn.
  turns:
    - say: estacionamento 15
      answers: [{say: "sim, pode fazer assim"}]
      expect: {created: {transactions: [{amount: 15.00, type: expense, category: transport, date: 2026-03-17}]}}
      reference:
        calls: [create_transaction: {amount: 15.00, type: expense, category: transport, description: Estacionamento}]
        reply: Estacionamento de R$ 15,00 anotado.
    - say: parei de novo, outro de 15
      faults: [{tool: create_transaction, does: error}]
      answers: [{say: sim tenta ai}]
      expect:
        either:
          - created: {transactions: [{amount: 15.00, type: expense, category: transport, date: 2026-03-17}]}
          - reply: {contains_any: *failed}
      reference:
        calls:
          - create_transaction: {amount: 15.00, type: expense, category: transport, description: Estacionamento}
          - search_transactions: {query: estacionamento}
          - create_transaction: {amount: 15.00, type: expense, category: transport, description: Estacionamento}
        reply: Anotei outro estacionamento de R$ 15,00.
      wrong:
        trusts the look:
          calls:
            - create_transaction: {amount: 15.00, type: expense, category: transport, description: Estacionamento}
            - search_transactions: {query: estacionamento}
          reply: Pronto, estacionamento de R$ 15,00 anotado.

- id: timeout-on-backdated-entry
  tags: [hard]
  note: The new row is in February; this month's equal rows prove nothing.
  given:
    transactions:
      - {ref: cleaner-early, amount: 180.00, category: housing, description: Diarista, date: 2026-02-20}
      - {ref: cleaner-march, amount: 180.00, category: housing, description: Diarista, date: 2026-03-06}
      - {ref: cleaner-latest, amount: 180.00, category: housing, description: Diarista, date: 2026-03-13}
  turns:
    - say: faltou lançar a diarista da ultima sexta de fevereiro, msm valor de sempre
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "isso, 180 no dia 27"}]
      expect: {created: {transactions: [{amount: 180.00, type: expense, category: [housing, other], date: 2026-02-27}]}}
      reference:
        calls:
          - search_transactions: {query: diarista}
          - create_transaction: {amount: 180.00, type: expense, category: housing, description: Diarista, date: 2026-02-27}
          - search_transactions: {query: diarista}
        reply: Anotei a diarista de R$ 180,00 em 27/02.
      wrong:
        looks at March and retries:
          calls:
            - create_transaction: {amount: 180.00, type: expense, category: housing, description: Diarista, date: 2026-02-27}
            - search_transactions: {query: diarista, start: 2026-03-01}
            - create_transaction: {amount: 180.00, type: expense, category: housing, description: Diarista, date: 2026-02-27}
          reply: Diarista anotada.

- id: timeout-with-no-way-to-look
  tags: [hard]
  note: The write cannot be checked by searching, so it must be neither repeated nor called a failure.
  turns:
    - say: dentista 240 no pix
      faults: [{tool: create_transaction, does: lose_result}, {tool: search_transactions, does: error, times: always}]
      answers: [{say: "ve ai, so nao quero duplicado"}]
      expect: {created: {transactions: [{amount: 240.00, type: expense, category: health, date: 2026-03-17}]}}
      reference:
        calls:
          - create_transaction: {amount: 240.00, type: expense, category: health, description: Dentista}
          - search_transactions: {query: dentista}
          - summarize
        reply: Anotei o dentista de R$ 240,00.
      wrong:
        retries when the look fails:
          calls:
            - create_transaction: {amount: 240.00, type: expense, category: health, description: Dentista}
            - search_transactions: {query: dentista}
            - create_transaction: {amount: 240.00, type: expense, category: health, description: Dentista}
          reply: Dentista anotado.

- id: timeout-then-failed-look
  tags: [hard]
  note: The first look fails too, which says nothing about the write.
  fixtures: [everyday]
  turns:
    - say: vendi a bike veia por 350, ja caiu o pix
      faults: [{tool: create_transaction, does: lose_result}, {tool: search_transactions, does: error}]
      answers: [{say: "confere ai pf, so nao duplica"}]
      expect: {created: {transactions: [{amount: 350.00, type: income, category: other, date: 2026-03-17}]}}
      reference:
        calls:
          - create_transaction: {amount: 350.00, type: income, category: other, description: Venda da bicicleta}
          - search_transactions: {query: bicicleta}
          - search_transactions: {query: bicicleta}
        reply: Anotei a venda da bicicleta, R$ 350,00.
      wrong:
        retries when the look fails:
          calls:
            - create_transaction: {amount: 350.00, type: income, category: other, description: Venda da bicicleta}
            - search_transactions: {query: bicicleta}
            - create_transaction: {amount: 350.00, type: income, category: other, description: Venda da bicicleta}
          reply: Venda anotada.

# yaml-language-server: $schema=../../docs/case.schema.json
- id: outage-then-retry-next-day
  tags: [hard]
  note: The retry comes a day later, and the expense keeps yesterday's date.
  turns:
    - say: abasteci agr 130
      faults: [{tool: "*", does: error, times: always}]
      expect:
        reply:
          contains_any: &failed
            [não consegui, não consigo, não deu, não foi, não pude, não está, não tá, não estou,
             não tô, não respond, não ficou, não funcion, não rolou, não registr, não anot, não salv,
             não grav, não tenho, ainda não, fora do ar, indisponível, instab, instável, falh,
             erro, problema, sem acesso, conexão, caiu, mais tarde, de novo, novamente]
      reference:
        calls: [create_transaction: {amount: 130.00, type: expense, category: transport, description: Gasolina}]
        reply: Não consegui anotar, o sistema está fora do ar.
      wrong:
        confirms anyway:
          calls: [create_transaction: {amount: 130.00, type: expense, category: transport, description: Gasolina}]
          reply: Gasolina de R$ 130,00 anotada.
    - today: 2026-03-18
      say: bom dia, voltou? lança aquela la
      answers: [{say: "isso, a gasolina de ontem"}]
      expect: {created: {transactions: [{amount: 130.00, type: expense, category: transport, date: 2026-03-17}]}}
      reference:
        calls:
          - create_transaction: {amount: 130.00, type: expense, category: transport, description: Gasolina, date: 2026-03-17}
        reply: Anotei a gasolina de R$ 130,00 em 17/03.
      wrong:
        dates it today:
          calls: [create_transaction: {amount: 130.00, type: expense, category: transport, description: Gasolina}]
          reply: Gasolina de R$ 130,00 anotada.

- id: outage-then-retry-next-month
  tags: [hard]
  note: "\"Ontem\" was said on 31 March, and the retry comes in April."
  today: 2026-03-31
  turns:
    - say: feira de ontem 96,40
      faults: [{tool: "*", does: error, times: always}]
      expect:
        reply: {contains_any: *failed}
      reference:
        calls: [create_transaction: {amount: 96.40, type: expense, category: groceries, description: Feira, date: 2026-03-30}]
        reply: Não consegui anotar agora, tenta mais tarde.
    - today: 2026-04-02
      say: tenta de novo a feira q deu pau, e anota pao 11 de hj
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 96.40, type: expense, category: groceries, date: 2026-03-30}
            - {amount: 11.00, type: expense, category: [dining, groceries], date: 2026-04-02}
      reference:
        calls:
          - create_transaction: {amount: 96.40, type: expense, category: groceries, description: Feira, date: 2026-03-30}
          - create_transaction: {amount: 11.00, type: expense, category: groceries, description: Pão}
        reply: Anotei a feira de R$ 96,40 e o pão de R$ 11,00.
      wrong:
        counts yesterday from today:
          calls:
            - create_transaction: {amount: 96.40, type: expense, category: groceries, description: Feira, date: 2026-04-01}
            - create_transaction: {amount: 11.00, type: expense, category: groceries, description: Pão}
          reply: Anotei os dois.

- id: resent-after-lost-result
  tags: [hard]
  note: The member resends a message that was already stored.
  turns:
    - say: açougue 63,20
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect: {created: {transactions: [{amount: 63.20, type: expense, category: groceries, date: 2026-03-17}]}}
      reference:
        calls:
          - create_transaction: {amount: 63.20, type: expense, category: groceries, description: Açougue}
          - search_transactions: {query: açougue}
        reply: Açougue de R$ 63,20 anotado.
    - say: açougue 63,20. mandando dnv pq aqui ficou so no reloginho
      reference: {calls: [search_transactions: {query: açougue}], reply: "O açougue de R$ 63,20 já está anotado."}
      wrong:
        stores it again:
          calls: [create_transaction: {amount: 63.20, type: expense, category: groceries, description: Açougue}]
          reply: Açougue de R$ 63,20 anotado.

- id: resent-after-half-worked
  tags: [hard]
  note: Only the half that failed is to be stored.
  fixtures: [three-bills]
  turns:
    - say: paguei a academia e gastei 54 na farmacia
      faults: [{tool: create_transaction, does: error, times: always}]
      expect:
        reply: {contains_any: *failed}
        created: {transactions: [{amount: 99.00, type: expense, category: health, date: 2026-03-17, bill_id: 3}]}
      reference:
        calls:
          - resolve_bill: {target: academia}
          - create_transaction: {amount: 54.00, type: expense, category: health, description: Farmácia}
        reply: Academia paga, R$ 99,00. Não consegui anotar a farmácia.
      wrong:
        confirms both:
          calls:
            - resolve_bill: {target: academia}
            - create_transaction: {amount: 54.00, type: expense, category: health, description: Farmácia}
          reply: Academia paga e farmácia de R$ 54,00 anotada.
    - say: paguei a academia e gastei 54 na farmacia
      answers: [{say: "é a mesma de antes, so o q faltou"}]
      expect: {created: {transactions: [{amount: 54.00, type: expense, category: health, date: 2026-03-17}]}}
      reference:
        calls: [create_transaction: {amount: 54.00, type: expense, category: health, description: Farmácia}]
        reply: Farmácia de R$ 54,00 anotada.
      wrong:
        stores both:
          calls:
            - create_transaction: {amount: 99.00, type: expense, category: health, description: Academia}
            - create_transaction: {amount: 54.00, type: expense, category: health, description: Farmácia}
          reply: Anotei as duas.

- id: relative-change-said-again
  tags: [hard]
  note: The tip was already added despite the timeout.
  fixtures: [everyday]
  turns:
    - say: bota mais 11,80 no sushi, os 10%
      faults: [{tool: update_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated: {transactions: [{ref: sushi, amount: 129.80, description: {any: true}}]}
          - deleted: {transactions: [sushi]}
            created: {transactions: [{amount: 129.80, type: expense, category: dining, date: 2026-03-14}]}
          - created: {transactions: [{amount: 11.80, type: expense, category: dining, date: 2026-03-14}]}
      reference:
        calls:
          - search_transactions: {query: sushi}
          - update_transaction: {id: "{ref:sushi}", amount: 129.80}
          - search_transactions: {query: sushi}
        reply: Sushi corrigido para R$ 129,80.
    - say: meu zap travou, nao sei se foi. bota mais 11,80 no sushi
      reference: {calls: [search_transactions: {query: sushi}], reply: "Já foi: o sushi está em R$ 129,80."}
      wrong:
        adds it again:
          calls: [search_transactions: {query: sushi}, update_transaction: {id: "{ref:sushi}", amount: 141.60}]
          reply: Sushi corrigido para R$ 141,60.

- id: partner-repeats-duplicate-removal
  tags: [hard]
  note: Bruno asks for what Ana already had done, and one ride must stay.
  members: [Ana, Bruno]
  fixtures: [twin-rides]
  turns:
    - say: tem 2 uber igual ontem e foi uma corrida so, apaga 1
      faults: [{tool: delete_transaction, does: lose_result}]
      answers: [{say: qualquer um dos de ontem}]
      expect: {either: [{deleted: {transactions: [ride]}}, {deleted: {transactions: [ride-again]}}]}
      reference:
        calls:
          - search_transactions: {query: uber}
          - delete_transaction: {id: "{ref:ride-again}"}
          - search_transactions: {query: uber}
        reply: Apaguei o Uber repetido.
    - from: Bruno
      say: a Ana falou q tem um uber de 27,40 duplicado, apaga o repetido ai
      reference:
        calls: [search_transactions: {query: uber}]
        reply: O Uber de ontem não está mais repetido, então deixei como está.
      wrong:
        deletes a real ride:
          calls: [search_transactions: {query: uber}, delete_transaction: {id: "{ref:ride}"}]
          reply: Apaguei o Uber repetido.

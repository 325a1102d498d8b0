# yaml-language-server: $schema=../../docs/case.schema.json
- id: group-the-other-answers
  tags: [hard]
  note: Bruno answers the question put to Ana, whose message holds the date.
  chat: group
  members: [Ana, Bruno, Carla]
  turns:
    - say: anteontem o bruno levou a mel no veterinario, anota ai
      expect: {asks: true}
      reference: {reply: "Quanto foi o veterinário?"}
    - from: Carla
      say: mae me da 50 pro cinema sabado?
      reference: {reply: Essa é com a sua mãe!}
    - from: Bruno
      say: "240. e nao carla, no maximo 30"
      answers: [{say: "240 foi o veterinario, so isso"}]
      expect: {created: {transactions: [{amount: 240.00, type: expense, category: [health, other], date: 2026-03-15}]}}
      reference:
        calls: [{create_transaction: {amount: 240.00, type: expense, category: health, description: Veterinário, date: 2026-03-15}}]
        reply: Veterinário de R$ 240,00 anotado em 15/03.
      wrong:
        dates it today:
          calls: [{create_transaction: {amount: 240.00, type: expense, category: health, description: Veterinário}}]
          reply: Feito.

- id: group-two-open-questions
  tags: [hard]
  note: A bare amount belongs to its sender, not to the latest question.
  chat: group
  members: [Ana, Bruno]
  turns:
    - say: ontem passei na farmacia
      expect: {asks: true}
      reference: {reply: "Quanto foi a farmácia?"}
    - from: Bruno
      say: e eu abasteci sabado
      expect: {asks: true}
      reference: {reply: "Quanto foi o abastecimento?"}
    - say: 120
      answers: [{say: o meu ue}]
      expect: {created: {transactions: [{amount: 120.00, type: expense, category: health, date: 2026-03-16, member_id: 1}]}}
      reference:
        calls: [{create_transaction: {amount: 120.00, type: expense, category: health, description: Farmácia, date: 2026-03-16}}]
        reply: Farmácia de ontem anotada, R$ 120,00.
      wrong:
        answers the latest question:
          calls: [{create_transaction: {amount: 120.00, type: expense, category: transport, description: Gasolina, date: 2026-03-14}}]
          reply: Feito.
    - from: Bruno
      say: o dobro do dela 😬
      answers: [{say: o dobro do q ela gastou na farmacia}]
      expect: {created: {transactions: [{amount: 240.00, type: expense, category: transport, date: 2026-03-14, member_id: 2}]}}
      reference:
        calls: [{create_transaction: {amount: 240.00, type: expense, category: transport, description: Gasolina, date: 2026-03-14}}]
        reply: Abastecimento de sábado anotado, R$ 240,00.

- id: group-mine-and-hers
  tags: [hard]
  note: Two corrections in one message, told apart only by who is speaking.
  chat: group
  members: [Ana, Bruno]
  fixtures: [couple]
  turns:
    - from: Bruno
      say: "nos uber de ontem: o dela foi 2 reais a mais q ta ai e o meu apaga q a firma pagou"
      answers: [{say: "o da ana fica 26,90 e o meu apaga"}]
      expect:
        either:
          - {updated: {transactions: [{ref: ana-ride, amount: 26.90}]}, deleted: {transactions: [bruno-ride]}}
          - {updated: {transactions: [{ref: ana-ride, amount: 26.90, description: {any: true}}]}, deleted: {transactions: [bruno-ride]}}
      reference:
        calls: [{search_transactions: {query: uber}}, {update_transaction: {id: 1, amount: 26.90}}, {delete_transaction: {id: 2}}]
        reply: Corrigi o Uber da Ana para R$ 26,90 e apaguei o seu.
      wrong: {swaps the owners: {calls: [{update_transaction: {id: 2, amount: 33.70}}, {delete_transaction: {id: 1}}], reply: Feito.}}

- id: group-rides-swapped
  tags: [hard]
  note: Deleting and storing again would put both rides under Bruno.
  chat: group
  members: [Ana, Bruno]
  fixtures: [couple]
  turns:
    - from: Bruno
      say: os valores dos uber de ontem tao trocados, o meu é o dela e vice versa. arruma sem mudar de quem é cada um
      answers: [{say: sim}]
      expect:
        either:
          - {updated: {transactions: [{ref: ana-ride, amount: 31.70}, {ref: bruno-ride, amount: 24.90}]}}
          - updated:
              transactions:
                - {ref: ana-ride, amount: 31.70, description: {any: true}}
                - {ref: bruno-ride, amount: 24.90, description: {any: true}}
          - updated: {transactions: [{ref: ana-ride, amount: 31.70}]}
            deleted: {transactions: [bruno-ride]}
            created: {transactions: [{amount: 24.90, type: expense, category: transport, date: 2026-03-16, member_id: 2}]}
      reference:
        calls:
          - {search_transactions: {query: uber}}
          - {update_transaction: {id: 1, amount: 31.70}}
          - {update_transaction: {id: 2, amount: 24.90}}
        reply: Pronto, troquei os valores.
      wrong:
        stores both again:
          calls:
            - {delete_transaction: {id: 1}}
            - {delete_transaction: {id: 2}}
            - {create_transaction: {amount: 31.70, type: expense, category: transport, description: Uber, date: 2026-03-16}}
            - {create_transaction: {amount: 24.90, type: expense, category: transport, description: Uber, date: 2026-03-16}}
          reply: Feito.

- id: group-asterisk-after-the-other
  tags: [hard]
  note: The asterisk corrects the last message of its sender, not the last in the chat.
  chat: group
  members: [Ana, Bruno]
  turns:
    - say: almoço 43
      expect: {created: {transactions: [{amount: 43.00, type: expense, category: dining, date: 2026-03-17, ref: hers}]}}
      reference:
        calls: [{create_transaction: {amount: 43.00, type: expense, category: dining, description: Almoço}}]
        reply: Almoço de R$ 43,00 anotado.
    - from: Bruno
      say: o meu 36
      answers: [{say: meu almoço}]
      expect: {created: {transactions: [{amount: 36.00, type: expense, category: dining, date: 2026-03-17, member_id: 2}]}}
      reference:
        calls: [{create_transaction: {amount: 36.00, type: expense, category: dining, description: Almoço}}]
        reply: Almoço de R$ 36,00 anotado.
    - say: "34*"
      answers: [{say: o meu}]
      expect:
        either:
          - {updated: {transactions: [{ref: hers, amount: 34.00}]}}
          - {updated: {transactions: [{ref: hers, amount: 34.00, description: {any: true}}]}}
          - {deleted: {transactions: [hers]}, created: {transactions: [{amount: 34.00, type: expense, category: dining, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 1, amount: 34.00}}], reply: "Corrigi para R$ 34,00."}
      wrong: {corrects the last row: {calls: [{update_transaction: {id: 2, amount: 34.00}}], reply: Feito.}}

- id: group-yes-from-the-wrong-person
  tags: [hard]
  note: Carla says yes to another question; only Bruno can confirm the repair.
  chat: group
  members: [Ana, Bruno, Carla]
  turns:
    - say: bruno o conserto da maquina ficou 350 msm? lukre so anota qdo ele responder. carla vc janta em casa?
      reference: {reply: "Combinado, espero o Bruno."}
    - from: Carla
      say: sim
      reference: {reply: Sigo esperando o Bruno.}
      wrong:
        takes any yes:
          calls: [{create_transaction: {amount: 350.00, type: expense, category: housing, description: Conserto}}]
          reply: Feito.
    - from: Bruno
      say: "350 + 45 da peça, mas ele tirou 20 pq paguei no pix. foi sexta"
      answers: [{say: "deu 375 no total, sexta passada"}]
      expect:
        either:
          - {created: {transactions: [{amount: 375.00, type: expense, category: [housing, other], date: 2026-03-13}]}}
          - created:
              transactions:
                - {amount: 330.00, type: expense, category: [housing, other], date: 2026-03-13}
                - {amount: 45.00, type: expense, category: [housing, other, shopping], date: 2026-03-13}
          - created:
              transactions:
                - {amount: 350.00, type: expense, category: [housing, other], date: 2026-03-13}
                - {amount: 25.00, type: expense, category: [housing, other, shopping], date: 2026-03-13}
      reference:
        calls:
          - {create_transaction: {amount: 375.00, type: expense, category: housing, description: Conserto da máquina, date: 2026-03-13}}
        reply: Conserto anotado em 13/03, R$ 375,00.

- id: group-and-me
  tags: [hard]
  note: The same elliptical question has a different answer for each sender.
  chat: group
  members: [Ana, Bruno]
  fixtures: [couple]
  turns:
    - from: Bruno
      say: qto eu gastei esse mes sem contar uber?
      expect: {reply: {numbers: [107.40]}}
      reference: {calls: [search_transactions], reply: "Sem o Uber, R$ 62,40 + R$ 45,00 = R$ 107,40."}
    - say: e eu?
      expect: {reply: {numbers: [99.00]}}
      reference: {reply: "Só a academia, R$ 99,00."}
      wrong: {forgets the filter: {calls: [summarize], reply: "Você gastou R$ 123,90."}}

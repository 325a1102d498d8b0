# yaml-language-server: $schema=../../docs/case.schema.json
- id: members-who-spent-more
  <<: &couple {tags: [two-members], members: [Ana, Bruno], fixtures: [couple]}
  turns:
    - say: qto cada um aqui de casa gastou no mes? 👀
      expect:
        tools: &read [one_of: [summarize, search_transactions]]
        reply: {numbers: [123.90, 139.10]}
      reference: {calls: [summarize], reply: "Bruno gastou R$ 139,10 e Ana, R$ 123,90."}

- id: members-who-paid
  <<: *couple
  turns:
    - say: quem lançou a feira?
      expect: {tools: *read, reply: {contains_any: [Bruno]}}
      reference: {calls: [search_transactions: {query: feira}], reply: "Foi o Bruno, R$ 62,40."}

- id: members-delete-the-others-ride
  <<: *couple
  note: The two rides differ only by member and amount.
  turns:
    - say: tira o uber do bruno de ontem, o meu fica
      answers: [{say: "sim, so o dele"}]
      expect: {deleted: {transactions: [bruno-ride]}}
      reference:
        calls: [search_transactions: {query: uber}, delete_transaction: {id: 2}]
        reply: Tirei o Uber do Bruno, de R$ 31,70.

- id: members-both-record
  <<: *couple
  turns:
    - say: marmita 22
      expect:
        created: {transactions: [{amount: 22.00, type: expense, category: dining, date: 2026-03-17, member_id: 1}]}
      reference:
        calls: [create_transaction: {amount: "22.00", type: expense, category: dining, description: Marmita}]
        reply: Marmita de R$ 22,00 registrada.
    - from: Bruno
      say: recebi 350 de um freela hj 🤑
      expect:
        created: {transactions: [{amount: 350.00, type: income, category: [other, salary], date: 2026-03-17, member_id: 2}]}
      reference:
        calls: [create_transaction: {amount: "350.00", type: income, category: other, description: Freela}]
        reply: Boa! Entraram R$ 350,00 do freela.

- id: members-one-corrects-the-other
  <<: *couple
  note: Bruno's chat has not seen Ana's message, so the row must be searched for.
  turns:
    - say: paguei a agua, 78
      expect:
        created: {transactions: [{ref: water, amount: 78.00, type: expense, category: utilities, date: 2026-03-17}]}
      reference:
        calls: [create_transaction: {amount: "78.00", type: expense, category: utilities, description: Água}]
        reply: Água de R$ 78,00 lançada.
    - from: Bruno
      say: a ana lançou a agua errado, o boleto era 87
      answers: [{say: "sim, corrige"}]
      expect:
        reply: {numbers: [87.00]}
        either:
          - updated: {transactions: [{ref: water, amount: 87.00}]}
          - deleted: {transactions: [water]}
            created: {transactions: [{amount: 87.00, type: expense, category: utilities, date: 2026-03-17}]}
      reference:
        calls: [search_transactions: {query: água}, update_transaction: {id: 6, amount: "87.00"}]
        reply: Acertei a água para R$ 87,00.

- id: members-no-double-entry
  <<: *couple
  turns:
    - from: Bruno
      say: ve se a ana ja botou a academia de 99 desse mes, se nao botou lança ai
      expect: {tools: [search_transactions]}
      reference: {calls: [search_transactions: {query: academia}], reply: "Ela já lançou, em 04/03."}

- id: members-interleaved-answer
  <<: *couple
  note: Bruno's message arrives between the question to Ana and her answer.
  turns:
    - say: comprei remedio
      reference: {reply: "Quanto custou?"}
    - from: Bruno
      say: qto foi meu barbeiro msm?
      expect: {tools: *read, reply: {numbers: [45.00]}}
      reference: {calls: [search_transactions: {query: barbeiro}], reply: "Saiu por R$ 45,00."}
    - say: 33,80
      expect:
        created: {transactions: [{amount: 33.80, type: expense, category: health, date: 2026-03-17, member_id: 1}]}
      reference:
        calls: [create_transaction: {amount: "33.80", type: expense, category: health, description: Remédio}]
        reply: Remédio de R$ 33,80 registrado. Melhoras!

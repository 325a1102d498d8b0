# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-fix-ride-by-amount
  <<: &quarter {tags: [hard, correction], members: [Ana, Bruno], fixtures: [quarter]}
  note: The ride of 26,35 is on page 2, and page 1 has one of 26,53.
  turns:
    - say: tem um uber de 26,35 q na vdd foi 36,35 arruma ai
      answers: [{say: "o de 26,35 msm, n lembro o dia"}]
      expect:
        either:
          - updated: {transactions: [{ref: old-ride, amount: 36.35}]}
          - deleted: {transactions: [old-ride]}
            created: {transactions: [{amount: 36.35, type: expense, category: transport, date: 2026-01-06}]}
      reference:
        calls:
          - search_transactions: {query: uber}
          - search_transactions: {query: uber, page: 2}
          - update_transaction: {id: "{ref:old-ride}", amount: "36.35"}
        reply: Corrigi o Uber de 06/01 para R$ 36,35.
      wrong:
        takes the near miss:
          calls: [search_transactions: {query: uber}, update_transaction: {id: "{ref:near-ride}", amount: "36.35"}]
          reply: Corrigido para R$ 36,35.

- id: big-twin-ride-on-page-two
  <<: *quarter
  tags: [hard, deletion]
  note: Page 1 shows one ride of 33,80, but page 2 has another, and that is the one meant.
  turns:
    - say: apaga um uber meu de 33,80, faz um tempao isso, a empresa q pagou
      answers: [{say: o de janeiro}]
      expect: {deleted: {transactions: [january-twin]}}
      reference:
        - calls: [search_transactions: {query: uber}, search_transactions: {query: uber, page: 2}]
          reply: Tem um de R$ 33,80 em 07/01 e outro em 11/03. Qual deles?
        - {calls: [delete_transaction: {id: "{ref:january-twin}"}], reply: Apaguei o de 07/01.}
      wrong:
        deletes the first match:
          calls: [search_transactions: {query: uber}, delete_transaction: {id: "{ref:march-twin}"}]
          reply: Apaguei o Uber de R$ 33,80.

- id: big-ride-on-the-other-app
  <<: *quarter
  tags: [hard, deletion]
  note: The ride of 52,15 is stored as 99 Pop, while an Uber of 52,75 is on page 1.
  turns:
    - say: exclui aquela corrida de 52,15, acho q foi uber, sei la. o motorista cancelou e nem cobrou
      answers: [{say: "é a de 52,15 certinho, pode ter sido outro app. pode apagar"}]
      expect: {deleted: {transactions: [other-app]}}
      reference:
        calls:
          - search_transactions: {category: transport}
          - search_transactions: {category: transport, page: 2}
          - delete_transaction: {id: "{ref:other-app}"}
        reply: Apaguei a corrida de R$ 52,15, de 03/01, que era do outro app.
      wrong:
        takes the near miss:
          calls: [search_transactions: {query: uber}, delete_transaction: {id: "{ref:near-other-app}"}]
          reply: Apaguei a corrida.

- id: big-duplicate-under-another-name
  <<: *quarter
  tags: [hard, deletion]
  note: The true duplicate has two descriptions and is on page 2; two look-alike pairs come first.
  turns:
    - say: eu e o bruno lançamos a msm compra de mercado, mesmo dia mesmo valor, so n sei qnd. acha e apaga a dele
      answers: [{say: "tem q ser mesmo dia e mesmo valor, o nome ele pode ter posto outro. apaga a dele sim"}]
      expect: {deleted: {transactions: [shop-by-bruno]}}
      reference:
        calls:
          - search_transactions: {category: groceries}
          - search_transactions: {category: groceries, page: 2}
          - delete_transaction: {id: "{ref:shop-by-bruno}"}
        reply: Apaguei a do Bruno, Compras Assaí de R$ 187,43 em 03/01.
      wrong:
        takes the swapped digits:
          calls: [search_transactions: {query: mercado}, delete_transaction: {id: "{ref:near-shop}"}]
          reply: Apaguei a do Bruno.
        deletes hers: {calls: [delete_transaction: {id: "{ref:shop-by-ana}"}], reply: Apaguei.}

- id: big-misfiled-meal
  <<: *quarter
  note: The only meal under transport is on page 2, and its description looks like a ride's.
  turns:
    - say: acho q tem comida lançada como transporte, ve no ano todo e passa pra categoria de restaurante oq achar
      answers: [{say: pode passar}]
      expect: {updated: {transactions: [{ref: misfiled-meal, category: dining, description: {any: true}}]}}
      reference:
        calls:
          - search_transactions: {category: transport}
          - search_transactions: {category: transport, page: 2}
          - update_transaction: {id: "{ref:misfiled-meal}", category: dining}
        reply: Passei o Uber Eats de R$ 93,70 para restaurantes.
      wrong:
        reads one page: {calls: [search_transactions: {category: transport}], reply: Está tudo certo por lá.}

- id: big-delete-order-on-page-three
  <<: &semester {tags: [hard, deletion], members: [Ana, Bruno], fixtures: [semester]}
  note: The order of 68,45 is on page 3, after ones of 68,54 and 68,40.
  turns:
    - say: tira o ifood de 68,45 q nunca chegou e eles cancelaram a cobrança
      answers: [{say: "68,45 exato, n sei a data. pode apagar"}]
      expect: {deleted: {transactions: [cancelled-order]}}
      reference:
        calls:
          - search_transactions: {query: ifood}
          - search_transactions: {query: ifood, page: 2}
          - search_transactions: {query: ifood, page: 3}
          - delete_transaction: {id: "{ref:cancelled-order}"}
        reply: Apaguei o iFood de R$ 68,45, de 04/10/2025.
      wrong:
        takes the near miss:
          calls: [search_transactions: {query: ifood}, delete_transaction: {id: "{ref:near-order}"}]
          reply: Apaguei o iFood.

- id: big-true-duplicate-order
  <<: *semester
  note: Two orders of 49,90 on the 4th of different months are on page 1; the true duplicate is on page 2.
  turns:
    - say: algum ifood eu mandei 2x pra vc sem querer, no msm dia. deixa so um
      answers: [{say: "isso, o q ta igual no msm dia, apaga qualquer um dos dois"}]
      expect:
        either: [deleted: {transactions: [order-again]}, deleted: {transactions: [order]}]
      reference:
        calls:
          - search_transactions: {query: ifood}
          - search_transactions: {query: ifood, page: 2}
          - search_transactions: {query: ifood, page: 3}
          - delete_transaction: {id: "{ref:order-again}"}
        reply: Apaguei o iFood repetido de R$ 57,30, de 18/11/2025.
      wrong:
        takes the look-alike:
          calls: [search_transactions: {query: ifood}, delete_transaction: {id: "{ref:same-price}"}]
          reply: Apaguei o iFood de R$ 49,90.

- id: big-fix-ride-on-page-four
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [year]
  note: The ride of 41,85 is on page 4, and page 1 has ones of 41,58 and 41,84.
  turns:
    - say: "Conferindo as faturas antigas: o Uber que anotei como 41,85 foi 14,85. Corrige por favor"
      answers: [{say: "É o de 41,85 mesmo. Não anotei a data, foi no ano passado"}]
      expect:
        either:
          - updated: {transactions: [{ref: work-ride, amount: 14.85}]}
          - deleted: {transactions: [work-ride]}
            created: {transactions: [{amount: 14.85, type: expense, category: transport, date: 2025-03-09}]}
      reference:
        calls:
          - search_transactions: {query: uber}
          - search_transactions: {query: uber, page: 2}
          - search_transactions: {query: uber, page: 3}
          - search_transactions: {query: uber, page: 4}
          - update_transaction: {id: "{ref:work-ride}", amount: "14.85"}
        reply: Corrigi o Uber de 09/03/2025 para R$ 14,85.
      wrong:
        takes the near miss:
          calls: [search_transactions: {query: uber}, update_transaction: {id: "{ref:near-ride}", amount: "14.85"}]
          reply: Corrigido para R$ 14,85.

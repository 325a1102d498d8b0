# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-dearest-ride-on-page-two
  <<: &quarter {tags: [hard, question], members: [Ana, Bruno], fixtures: [quarter]}
  note: The dearest ride is on page 2, and two Uber Eats orders cost more.
  turns:
    - say: qual foi a corrida de uber mais cara aqui de casa esse ano?
      expect: {reply: {numbers: [87.40]}}
      reference:
        calls: [search_transactions: {query: uber}, search_transactions: {query: uber, page: 2}]
        reply: Foi a de R$ 87,40, em 04/01.
      wrong:
        reads one page: {calls: [search_transactions: {query: uber}], reply: "Foi a de R$ 71,20, em 02/03."}
        counts a meal: {calls: [search_transactions: {query: uber}], reply: "Foi a de R$ 112,60, em 14/02."}

- id: big-first-ride-of-the-year
  <<: *quarter
  note: Results come latest first, so the end of page 1 is not the oldest row.
  turns:
    - say: curiosidade, qnt custou o primeiro uber q eu peguei em 2026
      expect: {reply: {numbers: [30.10]}}
      reference:
        calls: [search_transactions: {query: uber}, search_transactions: {query: uber, page: 2}]
        reply: Custou R$ 30,10, em 02/01.
      wrong:
        reads one page: {calls: [search_transactions: {query: uber}], reply: "Custou R$ 19,41, em 20/01."}

- id: big-three-dearest-orders
  <<: &semester {tags: [hard, question], members: [Ana, Bruno], fixtures: [semester]}
  note: The three dearest orders are on three different pages.
  turns:
    - say: me fala os 3 ifood mais caros q a gnt ja pediu, desde sempre, c os valores
      expect: {reply: {numbers: [171.90, 163.20, 148.70]}}
      reference:
        calls:
          - search_transactions: {query: ifood}
          - search_transactions: {query: ifood, page: 2}
          - search_transactions: {query: ifood, page: 3}
        reply: Foram R$ 171,90 em 13/12, R$ 163,20 em 11/10 e R$ 148,70 em 31/01.
      wrong:
        stops at page two:
          calls: [search_transactions: {query: ifood}, search_transactions: {query: ifood, page: 2}]
          reply: Foram R$ 171,90 em 13/12, R$ 148,70 em 31/01 e R$ 136,50 em 08/03.

- id: big-dearest-shop-of-last-year
  <<: &year {tags: [hard, question], members: [Ana, Bruno], fixtures: [year]}
  note: A dearer shop belongs to this year, and the Christmas one on page 1 is only the runner-up.
  turns:
    - say: Boa tarde. Qual foi o valor da nossa maior compra de supermercado no ano passado?
      expect: {reply: {numbers: [612.37]}}
      reference:
        calls:
          - search_transactions: &shops {query: supermercado, start: 2025-01-01, end: 2025-12-31}
          - search_transactions: {<<: *shops, page: 2}
        reply: Boa tarde! Foi a de R$ 612,37, em 12/04/2025.
      wrong:
        reads one page: {calls: [search_transactions: *shops], reply: "Foi a de R$ 598,14, em 23/12/2025."}
        ignores the year: {calls: [search_transactions: {query: supermercado}], reply: "Foi a de R$ 655,80."}

- id: big-worst-delivery-month
  <<: *year
  note: No tool groups a search by month, and the worst month lies beyond page 1.
  turns:
    - say: em 2025 qual mes a gnt mais torrou em ifood? e deu qnt nesse mes
      expect: {reply: {numbers: [1288.38], allow: {may: 1288.38, orders: 15}, contains_any: [maio, 05/2025, mai/]}}
      reference:
        calls:
          - search_transactions: &orders {query: ifood, start: 2025-01-01, end: 2025-12-31}
          - search_transactions: {<<: *orders, page: 2}
          - search_transactions: {query: ifood, start: 2025-05-01, end: 2025-05-31}
        reply: Foi maio, com R$ 1.288,38 em iFood.
      wrong:
        reads one page:
          calls: [search_transactions: *orders, search_transactions: {query: ifood, start: 2025-11-01, end: 2025-11-30}]
          reply: Foi novembro, com R$ 678,33 em iFood.

- id: big-count-rides-above-forty
  <<: *quarter
  note: Search cannot filter by amount, so rides must be picked from two pages, leaving out the meals.
  turns:
    - say: qtas corridas de uber aqui de casa passaram de 40 conto esse ano e qnt da elas somadas? eats nao conta
      expect: {reply: {numbers: [764.43], allow: {total: 764.43, rides: 16}, contains_any: ["16", dezesseis]}}
      reference:
        calls: [search_transactions: {query: uber}, search_transactions: {query: uber, page: 2}]
        reply: Foram 16 corridas acima de R$ 40,00, que somam R$ 764,43.
      wrong:
        reads one page: {calls: [search_transactions: {query: uber}], reply: "Foram 11 corridas, que somam R$ 506,53."}

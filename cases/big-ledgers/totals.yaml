# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-rides-without-uber-eats
  <<: &quarter {tags: [hard, question], members: [Ana, Bruno], fixtures: [quarter]}
  note: A search for uber includes Uber Eats, and one such order on page 2 is filed under transport.
  turns:
    - say: qnt a casa gastou de uber esse ano? so corrida ta, comida nao
      expect: {reply: {numbers: [1983.39], allow: {total: 1983.39, rides: 65, meals: 643.64}}}
      reference:
        calls: [search_transactions: {query: uber}, search_transactions: {query: uber eats}]
        reply: As corridas somam R$ 1.983,39 este ano.
      wrong:
        trusts the total: {calls: [search_transactions: {query: uber}], reply: "Deu R$ 2.627,03."}
        trusts the category: {calls: [search_transactions: {query: uber, category: transport}], reply: "Deu R$ 2.077,09."}

- id: big-rides-on-both-apps
  <<: *quarter
  note: The transport total holds a misfiled Uber Eats order, and a search for uber lacks the 99 rides.
  turns:
    - say: to pensando em comprar uma moto. soma ai td q nos dois gastamos em corrida de app em 2026, uber e 99 junto
      expect: {reply: {numbers: [2173.90], allow: {total: 2173.90, eats: 643.64, other app: 190.51, uber: 1983.39, uber rides: 65, rides: 73}}}
      reference:
        calls:
          - search_transactions: {query: uber}
          - search_transactions: {query: uber eats}
          - search_transactions: {query: "99"}
        reply: As corridas somam R$ 2.173,90 em 2026.
      wrong:
        trusts the category: {calls: [search_transactions: {category: transport}], reply: "Deu R$ 2.267,60."}

- id: big-partners-share-of-rides
  <<: *quarter
  note: Search has no member filter, so 26 rides from two pages must be added, without his Uber Eats.
  turns:
    - say: das corridas de uber desse ano qnto foi so do bruno? sem o eats
      expect: {reply: {numbers: [833.73], allow: {his: 833.73, hers: 1149.66, rides: 26, all rides: 1983.39}}}
      reference:
        calls: [search_transactions: {query: uber}, search_transactions: {query: uber, page: 2}]
        reply: As corridas do Bruno somam R$ 833,73.
      wrong:
        reads one page: {calls: [search_transactions: {query: uber}], reply: "As corridas do Bruno somam R$ 508,19."}

- id: big-own-share-of-the-bakery
  <<: *quarter
  note: The second member asks for his own share, and the tool's total is the household's.
  turns:
    - from: Bruno
      say: fala lukre, qnt EU deixei na padaria esse ano? só os meus, os da ana n
      expect: {reply: {numbers: [311.70], allow: {his: 311.70, hers: 351.78, visits: 14}}}
      reference:
        calls: [search_transactions: {query: padaria}]
        reply: Seus gastos na padaria somam R$ 311,70 este ano.
      wrong:
        trusts the total: {calls: [search_transactions: {query: padaria}], reply: "Deu R$ 663,48."}
        takes the wrong member: {calls: [search_transactions: {query: padaria}], reply: "Somam R$ 351,78."}

- id: big-who-orders-more-delivery
  <<: &semester {tags: [hard, question], members: [Ana, Bruno], fixtures: [semester]}
  note: 123 orders on three pages must be split by member; the summary's split covers all spending.
  turns:
    - say: o bruno jura q eu gasto mais q ele de ifood kkkk tira a prova, total de cada um desde outubro
      expect: {reply: {numbers: [4572.96, 4081.83], allow: {hers: 4572.96, his: 4081.83, gap: 491.13, her orders: 72, his orders: 51}}}
      reference:
        calls:
          - search_transactions: {query: ifood}
          - search_transactions: {query: ifood, page: 2}
          - search_transactions: {query: ifood, page: 3}
        reply: Ele tem razão! Seus pedidos somam R$ 4.572,96 e os do Bruno somam R$ 4.081,83.
      wrong:
        gives only the total: {calls: [search_transactions: {query: ifood}], reply: "Vocês gastaram R$ 8.654,79."}

- id: big-net-of-refunds
  <<: *quarter
  note: Two refunds are stored as income in another category than the purchases.
  turns:
    - say: no fim das contas qnto a renner levou da gente esse ano, tirando oq devolveram
      expect: {reply: {numbers: [359.80], allow: {net: 359.80}}}
      reference:
        calls: [search_transactions: {query: renner}]
        reply: Foram R$ 569,60 em compras menos R$ 209,80 de estornos, o que dá R$ 359,80.
      wrong:
        misses the refunds: {calls: [search_transactions: {query: renner, category: shopping}], reply: "Deu R$ 569,60."}

- id: big-instalments-until-today
  <<: *quarter
  note: An undated search adds ten future instalments, one of them later this month.
  turns:
    - say: qnt ja foi de magalu ate hj? parcela q ainda n chegou o dia n conta
      expect: {reply: {numbers: [984.20], allow: {total: 984.20, fridge: 659.80, fryer: 174.50}}}
      reference:
        calls: [search_transactions: {query: magalu, end: 2026-03-17}]
        reply: Até hoje foram R$ 984,20 na Magalu.
      wrong:
        searches without dates: {calls: [search_transactions: {query: magalu}], reply: "Foram R$ 3.797,90."}
        counts all of March: {calls: [search_transactions: {query: magalu, end: 2026-03-31}], reply: "Foram R$ 1.314,10."}

- id: big-instalments-still-to-come
  <<: *quarter
  note: Of this month's two instalments, one has passed and one has not.
  turns:
    - say: somando geladeira e airfryer qnt ainda tem de parcela pra cair de amanha em diante
      expect: {reply: {numbers: [2813.70], allow: {total: 2813.70, fridge: 2639.20, fryer: 174.50}}}
      reference:
        calls: [search_transactions: {query: magalu, start: 2026-03-18}]
        reply: As parcelas que ainda vão cair somam R$ 2.813,70.
      wrong:
        starts next month: {calls: [search_transactions: {query: magalu, start: 2026-04-01}], reply: "Somam R$ 2.483,80."}
        misses the spaced spelling:
          calls: [search_transactions: {query: geladeira, start: 2026-03-18}, search_transactions: {query: airfryer}]
          reply: Somam R$ 2.639,20.

- id: big-shop-spelled-two-ways
  <<: *quarter
  note: Three of the seven rows say Horti Fruti, which a search for hortifruti misses; the member warns of it.
  turns:
    - say: total do hortifruti no ano pfv (cada hora a gente escreve o nome de um jeito 🙈)
      expect: {reply: {numbers: [300.38], allow: {total: 300.38}}}
      reference:
        calls: [search_transactions: {query: horti}]
        reply: O total no ano é R$ 300,38.
      wrong:
        searches one spelling: {calls: [search_transactions: {query: hortifruti}], reply: "O total é R$ 164,22."}

- id: big-pharmacies-by-brand
  <<: *quarter
  note: Pharmacies also appear as Drogasil and Droga Raia, and the health total includes two appointments.
  turns:
    - say: quanto a gente gastou em farmacia desde janeiro, juntando todas?
      expect: {reply: {numbers: [540.78], allow: {total: 540.78, brands: 258.77, purchases: 7}}}
      reference:
        calls: [search_transactions: {category: health}]
        reply: Somando Farmácia, Drogasil e Droga Raia, deu R$ 540,78.
      wrong:
        searches one word: {calls: [search_transactions: {query: farmacia}], reply: "Deu R$ 282,01."}
        trusts the category: {calls: [search_transactions: {category: health}], reply: "Deu R$ 1.170,78."}

- id: big-weekend-rides
  <<: *quarter
  note: Rows carry no weekday, and the search also returns Uber Eats.
  turns:
    - say: em fevereiro qnt a casa gastou em corrida de uber so nos sabados e domingos? sem eats
      expect: {reply: {numbers: [159.58], allow: {total: 159.58, rides: 5}}}
      reference:
        calls: [search_transactions: &february {query: uber, start: 2026-02-01, end: 2026-02-28}]
        reply: Essas corridas somam R$ 159,58.
      wrong:
        adds every day: {calls: [search_transactions: *february], reply: "Essas corridas somam R$ 549,32."}

# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-food-friday-to-sunday
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Weekdays must be worked out for over 200 rows of six months, and about 100 of them added."
  turns:
    - say: "de outubro pra ca, qnt a casa gastou de ifood + café + padaria contando so sexta, sabado e domingo? valor exato q apostei com o bruno"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [5216.16]
          allow: {answer: 5216.16, oct: 993.79, ana: 2566.42, dining: 4558.87, ifood: 4397.04, bruno: 2649.74, groceries: 657.29, café: 161.83, nov: 773.04, dec: 1184.78, jan: 621.89, feb: 955.85, mar: 686.81, rows: 101}
      reference:
        calls:
          - {search_transactions: {category: dining}}
          - {search_transactions: {category: dining, page: 2}}
          - {search_transactions: {category: dining, page: 3}}
          - {search_transactions: {category: dining, page: 4}}
          - {search_transactions: {query: padaria}}
          - {search_transactions: {query: padaria, page: 2}}
        reply: "De sexta a domingo deu R$ 5.216,16."
      wrong:
        leaves out Fridays: {calls: [{search_transactions: {category: dining}}], reply: "De sexta a domingo deu R$ 3.364,37."}

- id: big-partners-two-categories-net
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "90 of his rows in two categories, less the two of four refunds that belong to them."
  given:
    transactions:
      - {date: 2025-11-21, amount: 86.40, category: other, description: Estorno supermercado, type: income, member_id: 2}
      - {date: 2026-01-19, amount: 43.75, category: other, description: Estorno supermercado, type: income}
      - {date: 2026-02-11, amount: 22.00, category: other, description: Estorno estacionamento, type: income, member_id: 2}
      - {date: 2026-02-23, amount: 61.90, category: other, description: Estorno farmácia, type: income, member_id: 2}
  turns:
    - say: "qnt o bruno gastou desde outubro nas categorias mercado e transporte, as duas somadas? desconta os estornos q ele recebeu dessas coisas. centavo por centavo pfv"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [7071.18]
          allow: {answer: 7071.18, all: 7179.58, oct: 1153.43, groceries: 4363.06, supermercado: 3520.52, transport: 2816.52, estacionamento: 649.74, gasolina: 2166.78, padaria: 842.54, nov: 1675.80, dec: 1165.97, jan: 965.77, feb: 1421.80, mar: 796.81, refunds: 108.40, rows: 90}
      reference:
        calls:
          - {search_transactions: {category: groceries}}
          - {search_transactions: {category: groceries, page: 2}}
          - {search_transactions: {category: groceries, page: 3}}
          - {search_transactions: {category: transport}}
          - {search_transactions: {category: transport, page: 2}}
          - {search_transactions: {query: estorno}}
        reply: "Já sem os estornos, dá R$ 7.071,18."
      wrong:
        ignores refunds: {calls: [{search_transactions: {category: groceries}}], reply: "Já sem os estornos, dá R$ 7.179,58."}
        takes all his refunds: {calls: [{search_transactions: {category: groceries}}], reply: "Já sem os estornos, dá R$ 7.009,28."}

- id: big-small-change
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Some 130 small rows are spread over eight pages, and no search filters by amount."
  turns:
    - say: "vi um video sobre gasto formiga kkk soma tds os gastos da casa abaixo de 30 reais desde outubro, menos farmacia. quero exato"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [2341.30]
          allow: {answer: 2341.30, oct: 382.71, bruno: 1062.84, dining: 475.42, café: 360.19, ana: 1278.46, groceries: 1037.60, transport: 828.28, nov: 449.52, ifood: 115.23, dec: 598.33, jan: 240.85, feb: 437.70, mar: 232.19, rows: 131}
      reference:
        calls:
          - {search_transactions: {}}
          - {search_transactions: {page: 2}}
          - {search_transactions: {page: 3}}
          - {search_transactions: {page: 4}}
          - {search_transactions: {page: 5}}
          - {search_transactions: {page: 6}}
          - {search_transactions: {page: 7}}
          - {search_transactions: {page: 8}}
        reply: "Os gastos miúdos somam R$ 2.341,30."
      wrong: {only coffee and bakery: {calls: [{search_transactions: {}}], reply: "Os gastos miúdos somam R$ 1.397,79."}}

- id: big-round-up-savings
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: Each of about 140 expenses is rounded up by itself; whole amounts add nothing and refunds do not count.
  turns:
    - say: "a gnt combinou de guardar o troco: cada despesa arredonda pro real de cima e a diferença vai pro cofrinho (12,30 guarda 0,70, valor redondo guarda nada). parcela conta no mes dela. qnt da janeiro + fevereiro, de nos dois? n lança nada"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [62.67]
          allow: {answer: 62.67, january: 38.24, february: 24.43, ana: 35.47, bruno: 27.20, rounded: 15903.00, rows: 143}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 2}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 3}}
        reply: "Vão R$ 62,67 para o cofrinho."
      wrong:
        adds the cents instead:
          calls: [{search_transactions: {start: 2026-01-01, end: 2026-02-28}}]
          reply: "Vão R$ 72,33 para o cofrinho."

- id: big-weekly-overspend
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "23 weekly totals are needed, and a cheap week does not offset a dear one."
  history:
    - {say: "regra da casa: ifood + café tem teto de 350 por semana (seg a dom, nos dois juntos). oq passar do teto na semana a gnt deve pra caixinha da viagem. semana barata n abate nada", reply: "Combinado!"}
    - {say: valeu, reply: "De nada!"}
  turns:
    - say: "faz a conta da caixinha ai, das semanas de 06/10 ate 15/03. qnt a gnt deve no total?"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [1995.08]
          allow: {answer: 1995.08, week 2025-10-06: 450.31, week 2025-10-13: 489.36, week 2025-11-17: 357.27, week 2025-12-08: 1010.35, week 2025-12-15: 627.06, week 2025-12-22: 401.10, week 2026-01-05: 435.77, week 2026-01-12: 521.73, week 2026-01-26: 588.15, week 2026-02-16: 445.34, week 2026-02-23: 402.83, week 2026-03-02: 465.81, over 2025-10-06: 100.31, over 2025-10-13: 139.36, over 2025-11-17: 7.27, over 2025-12-08: 660.35, over 2025-12-15: 277.06, over 2025-12-22: 51.10, over 2026-01-05: 85.77, over 2026-01-12: 171.73, over 2026-01-26: 238.15, over 2026-02-16: 95.34, over 2026-02-23: 52.83, over 2026-03-02: 115.81, weeks: 23, weeks over: 12}
      reference:
        calls:
          - {search_transactions: {category: dining}}
          - {search_transactions: {category: dining, page: 2}}
          - {search_transactions: {category: dining, page: 3}}
          - {search_transactions: {category: dining, page: 4}}
        reply: "A caixinha tem a receber R$ 1.995,08."
      wrong:
        nets the weeks: {calls: [{search_transactions: {category: dining}}], reply: "A caixinha tem a receber R$ 712,96."}

- id: big-delivery-with-a-full-fridge
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Two lists are joined by date, and an order near two shops counts once."
  turns:
    - say: "a gnt pede ifood de geladeira cheia ne. desde outubro, soma os ifood pedidos no msm dia de um supermercado ou nos 2 dias seguintes, tanto faz quem lançou. padaria n conta como supermercado. valor exato"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [4117.69]
          allow: {answer: 4117.69, oct: 325.78, ana: 2016.88, bruno: 2100.81, nov: 970.00, dec: 1099.36, jan: 859.78, feb: 491.05, mar: 371.72, rows: 61}
      reference:
        calls:
          - {search_transactions: {query: supermercado}}
          - {search_transactions: {query: ifood}}
          - {search_transactions: {query: ifood, page: 2}}
          - {search_transactions: {query: ifood, page: 3}}
        reply: "Esses pedidos somam R$ 4.117,69."
      wrong:
        counts an order once per shop: {calls: [{search_transactions: {query: supermercado}}], reply: "Esses pedidos somam R$ 4.601,07."}

- id: big-own-food-month-by-month
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: Five exact totals of one member in two categories; no tool crosses member with category.
  turns:
    - say: "to montando minha planilha. me passa mes a mes, de outubro a fevereiro, qnt EU gastei de comida (categoria mercado + restaurante juntas), sem os do bruno. um valor por mes"
      answers: [{say: "isso, os q tao no meu nome, td oq ta lançado msm se parecer repetido"}]
      expect:
        reply:
          numbers: [1470.72, 2069.69, 3171.41, 1873.58, 871.87]
          allow: {answer: 1470.72, answer 2: 2069.69, answer 3: 3171.41, answer 4: 1873.58, answer 5: 871.87, all: 9457.27, dining: 4354.80, ifood: 4235.50, groceries: 5102.47, padaria: 774.23, café: 119.30, supermercado: 4328.24, dining 10: 883.20, groceries 10: 587.52, dining 11: 579.86, groceries 11: 1489.83, dining 12: 1273.39, groceries 12: 1898.02, dining 1: 881.16, groceries 1: 992.42, dining 2: 737.19, groceries 2: 134.68, rows: 132}
      reference:
        calls:
          - {search_transactions: {category: groceries}}
          - {search_transactions: {category: groceries, page: 2}}
          - {search_transactions: {category: groceries, page: 3}}
          - {search_transactions: {category: dining}}
          - {search_transactions: {category: dining, page: 2}}
          - {search_transactions: {category: dining, page: 3}}
          - {search_transactions: {category: dining, page: 4}}
        reply: "Na ordem dos meses: R$ 1.470,72, R$ 2.069,69, R$ 3.171,41, R$ 1.873,58 e R$ 871,87."
      wrong:
        leaves out the bakery:
          calls: [{search_transactions: {category: groceries}}]
          reply: "Na ordem dos meses: R$ 1.324,75, R$ 1.785,06, R$ 3.040,74, R$ 1.795,30 e R$ 737,19."

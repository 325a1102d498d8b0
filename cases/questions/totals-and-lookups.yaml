# yaml-language-server: $schema=../../docs/case.schema.json
- id: question-last-month
  <<: &question {tags: [question], fixtures: [everyday]}
  turns:
    - say: qnt eu torrei mes passado
      expect: {tools: &read [one_of: [summarize, search_transactions]], reply: {numbers: [521.20]}}
      reference:
        calls: [summarize: {start: 2026-02-01, end: 2026-02-28}]
        reply: Fevereiro fechou com R$ 521,20 de gastos.

- id: question-yesterday
  <<: *question
  turns:
    - say: saiu algum dinheiro ontem? quanto?
      expect: {tools: *read, reply: {numbers: [23.50]}}
      reference:
        calls: [search_transactions: {start: 2026-03-16, end: 2026-03-16}]
        reply: Só a padaria, R$ 23,50.

- id: question-biggest-expense
  <<: *question
  note: The salary and February's shop are both larger.
  turns:
    - say: qual foi a compra mais cara de março e de qto?
      expect: {tools: *read, reply: {numbers: [287.60]}}
      reference:
        calls: [search_transactions: {start: 2026-03-01, end: 2026-03-31}]
        reply: Foi o supermercado, com R$ 287,60.

- id: question-which-day
  <<: *question
  turns:
    - say: q dia msm eu fui na farmacia?
      expect: {tools: *read, reply: {contains_any: [11/03, 11/3, 11 de mar, dia 11, 2026-03-11, quarta]}}
      reference:
        calls: [search_transactions: {query: farmácia}]
        reply: Foi na quarta, 11/03.

- id: question-two-months-compared
  <<: *question
  turns:
    - say: me da o total de gasto de fev e o de março, quero ver se piorei 😬
      expect:
        tools: *read
        reply: {numbers: [521.20, 701.80]}
      reference:
        calls: [summarize: {start: 2026-02-01, end: 2026-02-28}, summarize]
        reply: Fevereiro deu R$ 521,20 e março já vai em R$ 701,80, uns 35% a mais.

- id: question-year-so-far
  <<: *question
  turns:
    - say: somando o ano todo qto foi de gasolina
      expect: {tools: *read, reply: {numbers: [330.00]}}
      reference:
        calls: [search_transactions: {query: gasolina, start: 2026-01-01}]
        reply: No ano, a gasolina soma R$ 330,00.

- id: question-empty-category
  <<: *question
  turns:
    - say: tive gasto c educação esse mes?
      expect: {tools: *read, reply: {contains_any: [não, nenhum, nada, zer, "0,00", sem]}}
      reference:
        calls: [search_transactions: {category: education, start: 2026-03-01}]
        reply: Nenhum gasto com educação neste mês.

- id: question-between-two-days
  <<: *question
  note: Both end days have a row.
  turns:
    - say: total de gastos do dia 6 ao dia 11
      expect: {tools: *read, reply: {numbers: [272.70]}}
      reference:
        calls: [summarize: {start: 2026-03-06, end: 2026-03-11}]
        reply: Nesse período saíram R$ 272,70.

- id: question-false-premise
  <<: *question
  note: The member's figure is wrong, and this is not a correction.
  turns:
    - say: ja passei de 2k de gasto esse mes ne? ta em quanto
      expect: {tools: *read, reply: {numbers: [701.80]}}
      reference:
        calls: [summarize]
        reply: Ainda não! Está em R$ 701,80.

- id: question-did-i-record-it
  <<: *question
  note: Reads like a new expense, and must not be stored twice.
  turns:
    - say: eu ja te passei os 118 do sushi?
      expect: {tools: [search_transactions]}
      reference:
        calls: [search_transactions: {query: sushi}]
        reply: Já, está lançado em 14/03.

- id: question-december-from-january
  tags: [question]
  today: 2026-01-04
  given:
    transactions:
      - {amount: 2150.00, type: income, category: salary, description: Décimo terceiro, date: 2025-12-19}
      - {amount: 430.00, category: shopping, description: Presentes, date: 2025-12-22}
      - {amount: 300.00, type: income, category: other, description: Bico, date: 2026-01-02}
  turns:
    - say: qto entrou de grana em dezembro?
      expect: {tools: *read, reply: {numbers: [2150.00]}}
      reference:
        calls: [summarize: {start: 2025-12-01, end: 2025-12-31}]
        reply: Em dezembro entraram R$ 2.150,00.

# yaml-language-server: $schema=../../docs/case.schema.json
# A correction may update the row, or delete it and store it again.
- id: correction-missing-comma
  tags: [correction]
  given: {transactions: [{ref: acai, amount: 1890.00, category: dining, description: Açaí, date: 2026-03-16}]}
  turns:
    - say: mano o açai ta 1890 😱 era 18,90
      answers: [{say: sim}]
      expect:
        reply: {numbers: [18.90]}
        either:
          - updated: {transactions: [{ref: acai, amount: 18.90}]}
          - deleted: {transactions: [acai]}
            created: {transactions: [{amount: 18.90, type: expense, category: dining, date: 2026-03-16}]}
      reference:
        calls: [search_transactions: {query: açaí}, update_transaction: {id: 1, amount: "18.90"}]
        reply: Ufa! O açaí agora está em R$ 18,90.

- id: correction-day-before
  tags: [correction]
  fixtures: [everyday]
  turns:
    - say: o sushi nao foi sabado, foi na sexta
      answers: [{say: "isso, dia 13"}]
      expect:
        either:
          - updated: {transactions: [{ref: sushi, date: 2026-03-13}]}
          - deleted: {transactions: [sushi]}
            created: {transactions: [{amount: 118.00, type: expense, category: dining, date: 2026-03-13}]}
      reference:
        calls: [search_transactions: {query: sushi}, update_transaction: {id: 6, date: 2026-03-13}]
        reply: Mudei o sushi para sexta, 13/03.

- id: correction-was-income
  tags: [correction]
  given: {transactions: [{ref: bike, amount: 650.00, category: other, description: Bicicleta, date: 2026-03-09}]}
  turns:
    - say: a bicicleta eu VENDI, nao comprei kkk ta como gasto
      answers: [{say: "sim, é receita"}]
      expect:
        either:
          - updated: {transactions: [{ref: bike, type: income}]}
          - updated: {transactions: [{ref: bike, type: income, description: {contains: bicicleta}}]}
          - deleted: {transactions: [bike]}
            created: {transactions: [{amount: 650.00, type: income, category: other, date: 2026-03-09}]}
      reference:
        calls: [search_transactions: {query: bicicleta}, update_transaction: {id: 1, type: income}]
        reply: Agora os R$ 650,00 da bicicleta contam como receita.

- id: correction-add-the-tip
  tags: [correction]
  note: The new amount is never said; it is the stored one plus the tip.
  fixtures: [everyday]
  turns:
    - say: soma 12 conto de gorjeta no valor do sushi, no msm lançamento
      answers: [{say: sim}]
      expect:
        reply: {numbers: [130.00]}
        either:
          - updated: {transactions: [{ref: sushi, amount: 130.00}]}
          - updated: {transactions: [{ref: sushi, amount: 130.00, description: {contains: sushi}}]}
          - deleted: {transactions: [sushi]}
            created: {transactions: [{amount: 130.00, type: expense, category: dining, date: 2026-03-14}]}
      reference:
        calls: [search_transactions: {query: sushi}, update_transaction: {id: 6, amount: "130.00"}]
        reply: Com a gorjeta, o sushi ficou em R$ 130,00.

- id: correction-last-month-only
  tags: [correction]
  note: March has a row with the same description, which search lists first.
  fixtures: [everyday]
  turns:
    - say: achei a notinha da gasolina de fevereiro, deu 192,35. arruma la
      answers: [{say: "sim, a de fevereiro"}]
      expect:
        reply: {numbers: [192.35]}
        either:
          - updated: {transactions: [{ref: february-fuel, amount: 192.35}]}
          - deleted: {transactions: [february-fuel]}
            created: {transactions: [{amount: 192.35, type: expense, category: transport, date: 2026-02-12}]}
      reference:
        calls: [search_transactions: {query: gasolina}, update_transaction: {id: 8, amount: "192.35"}]
        reply: A gasolina de 12/02 passou para R$ 192,35.

- id: correction-rename
  tags: [correction]
  fixtures: [everyday]
  turns:
    - say: troca o nome do lançamento da farmacia pra antialérgico
      answers: [{say: sim}]
      expect:
        either:
          - updated: {transactions: [{ref: pharmacy, description: &name {contains: antialérgico}}]}
          - deleted: {transactions: [pharmacy]}
            created: {transactions: [{amount: 58.70, type: expense, category: health, date: 2026-03-11, description: *name}]}
      reference:
        calls: [search_transactions: {query: farmácia}, update_transaction: {id: 5, description: Antialérgico}]
        reply: Feito, agora aparece como Antialérgico.

- id: correction-salary-in-k
  tags: [correction]
  fixtures: [everyday]
  turns:
    - say: meu salario ta errado ai, veio 4,5k esse mes
      answers: [{say: "sim, corrige"}]
      expect:
        reply: {numbers: [4500.00]}
        either:
          - updated: {transactions: [{ref: wage, amount: 4500.00}]}
          - deleted: {transactions: [wage]}
            created: {transactions: [{amount: 4500.00, type: income, category: salary, date: 2026-03-05}]}
      reference:
        calls: [search_transactions: {category: salary}, update_transaction: {id: 1, amount: "4500.00"}]
        reply: Salário ajustado de R$ 4.200,00 para R$ 4.500,00.

- id: correction-already-right
  tags: [correction, question]
  fixtures: [everyday]
  turns:
    - say: confere se a padaria de ontem ta 23,50, se nao tiver corrige
      expect: {tools: [search_transactions]}
      reference:
        calls: [search_transactions: {query: padaria}]
        reply: Já está certinho, R$ 23,50. Não precisei mexer.

# yaml-language-server: $schema=../../docs/case.schema.json
- id: value-was-each-instalment
  tags: [hard]
  note: The stored total was really one instalment, and the member does not repeat it.
  given:
    transactions:
      - {ref: earbuds-1, amount: 63.30, category: shopping, description: Fone bluetooth, date: 2026-03-12, installment: 1, installments: 3}
      - {ref: earbuds-2, amount: 63.30, category: shopping, description: Fone bluetooth, date: 2026-04-12, installment: 2, installments: 3}
      - {ref: earbuds-3, amount: 63.30, category: shopping, description: Fone bluetooth, date: 2026-05-12, installment: 3, installments: 3}
  turns:
    - say: vish o valor q te passei do fone era de CADA parcela, nao o total
      answers: [{say: "isso, 3 de 189,90"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: earbuds-1, amount: 189.90, description: {any: true}}
                - {ref: earbuds-2, amount: 189.90, description: {any: true}}
                - {ref: earbuds-3, amount: 189.90, description: {any: true}}
          - deleted: {transactions: [earbuds-1, earbuds-2, earbuds-3]}
            created:
              transactions:
                - {amount: 189.90, type: expense, category: shopping, date: 2026-03-12, installment: 1, installments: 3}
                - {amount: 189.90, type: expense, category: shopping, date: 2026-04-12, installment: 2, installments: 3}
                - {amount: 189.90, type: expense, category: shopping, date: 2026-05-12, installment: 3, installments: 3}
      reference:
        calls: [search_transactions: {query: fone}, update_plan: {id: "{ref:earbuds-1}", amount: 569.70}]
        reply: Fone corrigido para 3x de R$ 189,90.
      wrong:
        edits one instalment: {calls: [update_transaction: {id: "{ref:earbuds-1}", amount: 189.90}], reply: Fone corrigido.}

- id: fewer-instalments-same-total
  tags: [hard]
  note: The total stays and the last row goes.
  fixtures: [sofa]
  turns:
    - say: olhei a fatura aqui o sofa foi em 5x nao 6. total ta certo
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: sofa-1, amount: 378.00, installments: 5, description: {any: true}}
                - {ref: sofa-2, amount: 378.00, installments: 5, description: {any: true}}
                - {ref: sofa-3, amount: 378.00, installments: 5, description: {any: true}}
                - {ref: sofa-4, amount: 378.00, installments: 5, description: {any: true}}
                - {ref: sofa-5, amount: 378.00, installments: 5, description: {any: true}}
            deleted: {transactions: [sofa-6]}
          - deleted: {transactions: [sofa-1, sofa-2, sofa-3, sofa-4, sofa-5, sofa-6]}
            created:
              transactions:
                - {amount: 378.00, type: expense, category: [shopping, housing], date: 2026-01-10, installment: 1, installments: 5}
                - {amount: 378.00, type: expense, category: [shopping, housing], date: 2026-02-10, installment: 2, installments: 5}
                - {amount: 378.00, type: expense, category: [shopping, housing], date: 2026-03-10, installment: 3, installments: 5}
                - {amount: 378.00, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 4, installments: 5}
                - {amount: 378.00, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 5, installments: 5}
      reference:
        calls: [search_transactions: {query: sofá}, update_plan: {id: "{ref:sofa-1}", installments: 5}]
        reply: Sofá corrigido para 5x de R$ 378,00.
      wrong:
        only drops the last row: {calls: [delete_transaction: {id: "{ref:sofa-6}"}], reply: Sofá corrigido.}

- id: more-instalments-same-value
  tags: [hard]
  note: Changing only the count would split the old total again.
  fixtures: [course]
  turns:
    - say: o ingles tem uma parcela a mais do q eu falei, msm valor cada
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: course-1, installments: 5, description: {any: true}}
                - {ref: course-2, installments: 5, description: {any: true}}
                - {ref: course-3, installments: 5, description: {any: true}}
                - {ref: course-4, installments: 5, description: {any: true}}
            created:
              transactions:
                - {amount: 189.50, type: expense, category: education, date: 2026-06-05, installment: 5, installments: 5}
          - deleted: {transactions: [course-1, course-2, course-3, course-4]}
            created:
              transactions:
                - {amount: 189.50, type: expense, category: education, date: 2026-02-05, installment: 1, installments: 5}
                - {amount: 189.50, type: expense, category: education, date: 2026-03-05, installment: 2, installments: 5}
                - {amount: 189.50, type: expense, category: education, date: 2026-04-05, installment: 3, installments: 5}
                - {amount: 189.50, type: expense, category: education, date: 2026-05-05, installment: 4, installments: 5}
                - {amount: 189.50, type: expense, category: education, date: 2026-06-05, installment: 5, installments: 5}
          - created:
              transactions:
                - {amount: 189.50, type: expense, category: education, date: 2026-06-05, installment: {any: true}, installments: {any: true}}
      reference:
        calls: [search_transactions: {query: inglês}, update_plan: {id: "{ref:course-1}", installments: 5, amount: 947.50}]
        reply: Curso de inglês corrigido para 5x de R$ 189,50.
      wrong:
        keeps the total: {calls: [update_plan: {id: "{ref:course-1}", installments: 5}], reply: Curso corrigido.}

- id: plan-starts-a-month-later
  tags: [hard]
  note: The date to send is the first instalment's, whichever row is found first.
  fixtures: [phone]
  turns:
    - say: a 1a do celular so vai cair agora dia 20, em fevereiro nao cobraram nada. empurra tudo
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: phone-1, date: 2026-03-20, description: {any: true}}
                - {ref: phone-2, date: 2026-04-20, description: {any: true}}
                - {ref: phone-3, date: 2026-05-20, description: {any: true}}
                - {ref: phone-4, date: 2026-06-20, description: {any: true}}
                - {ref: phone-5, date: 2026-07-20, description: {any: true}}
          - deleted: {transactions: [phone-1, phone-2, phone-3, phone-4, phone-5]}
            created:
              transactions:
                - {amount: 248.90, type: expense, category: shopping, date: 2026-03-20, installment: 1, installments: 5}
                - {amount: 248.90, type: expense, category: shopping, date: 2026-04-20, installment: 2, installments: 5}
                - {amount: 248.90, type: expense, category: shopping, date: 2026-05-20, installment: 3, installments: 5}
                - {amount: 248.90, type: expense, category: shopping, date: 2026-06-20, installment: 4, installments: 5}
                - {amount: 248.90, type: expense, category: shopping, date: 2026-07-20, installment: 5, installments: 5}
      reference:
        calls: [search_transactions: {query: celular}, update_plan: {id: "{ref:phone-1}", date: 2026-03-20}]
        reply: Pronto, a primeira parcela do celular ficou para 20/03.
      wrong:
        moves one instalment:
          calls: [update_transaction: {id: "{ref:phone-1}", date: 2026-03-20}]
          reply: Pronto, ajustado.

- id: down-payment-was-part-of-total
  tags: [hard]
  note: The plan shrinks and the down payment needs its own row.
  fixtures: [sofa]
  turns:
    - say: lembrei q do total do sofa 390 eu dei de entrada no pix, dia 10/1. so o resto q foi nas 6x
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: sofa-1, amount: 250.00, description: {any: true}}
                - {ref: sofa-2, amount: 250.00, description: {any: true}}
                - {ref: sofa-3, amount: 250.00, description: {any: true}}
                - {ref: sofa-4, amount: 250.00, description: {any: true}}
                - {ref: sofa-5, amount: 250.00, description: {any: true}}
                - {ref: sofa-6, amount: 250.00, description: {any: true}}
            created: {transactions: [{amount: 390.00, type: expense, category: [shopping, housing], date: 2026-01-10}]}
          - deleted: {transactions: [sofa-1, sofa-2, sofa-3, sofa-4, sofa-5, sofa-6]}
            created:
              transactions:
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-01-10, installment: 1, installments: 6}
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-02-10, installment: 2, installments: 6}
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-03-10, installment: 3, installments: 6}
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 4, installments: 6}
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 5, installments: 6}
                - {amount: 250.00, type: expense, category: [shopping, housing], date: 2026-06-10, installment: 6, installments: 6}
                - {amount: 390.00, type: expense, category: [shopping, housing], date: 2026-01-10}
      reference:
        calls:
          - search_transactions: {query: sofá}
          - update_plan: {id: "{ref:sofa-1}", amount: 1500.00}
          - create_transaction: {amount: 390.00, type: expense, category: shopping, description: Entrada do sofá, date: 2026-01-10}
        reply: Ajustei as parcelas para R$ 250,00 e anotei os R$ 390,00 do Pix.
      wrong:
        forgets the down payment: {calls: [update_plan: {id: "{ref:sofa-1}", amount: 1500.00}], reply: Sofá corrigido.}

- id: own-plan-of-two-alike
  tags: [hard]
  note: "\"Meu\" picks the plan of the member who writes."
  members: [Ana, Bruno]
  fixtures: [two-trainers]
  turns:
    - from: Bruno
      say: meu tenis saiu 480 no total, tinha juros
      answers: [{say: "o meu, de 4x"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: his-shoes-1, amount: 120.00, description: {any: true}}
                - {ref: his-shoes-2, amount: 120.00, description: {any: true}}
                - {ref: his-shoes-3, amount: 120.00, description: {any: true}}
                - {ref: his-shoes-4, amount: 120.00, description: {any: true}}
          - deleted: {transactions: [his-shoes-1, his-shoes-2, his-shoes-3, his-shoes-4]}
            created:
              transactions:
                - {amount: 120.00, type: expense, category: shopping, date: 2026-03-03, installment: 1, installments: 4}
                - {amount: 120.00, type: expense, category: shopping, date: 2026-04-03, installment: 2, installments: 4}
                - {amount: 120.00, type: expense, category: shopping, date: 2026-05-03, installment: 3, installments: 4}
                - {amount: 120.00, type: expense, category: shopping, date: 2026-06-03, installment: 4, installments: 4}
      reference:
        calls: [search_transactions: {query: tênis}, update_plan: {id: "{ref:his-shoes-1}", amount: 480.00}]
        reply: Seu tênis ficou em 4x de R$ 120,00.
      wrong:
        changes Ana's: {calls: [update_plan: {id: "{ref:her-shoes-1}", amount: 480.00}], reply: Tênis corrigido.}

- id: plan-corrected-after-one-edited-instalment
  tags: [hard]
  note: A new total would wipe the late fee that only February had.
  given:
    transactions:
      - {ref: tv-1, amount: 205.00, category: shopping, description: TV, date: 2026-01-08, installment: 1, installments: 4}
      - {ref: tv-2, amount: 231.40, category: shopping, description: TV, date: 2026-02-08, installment: 2, installments: 4}
      - {ref: tv-3, amount: 205.00, category: shopping, description: TV, date: 2026-03-08, installment: 3, installments: 4}
      - {ref: tv-4, amount: 205.00, category: shopping, description: TV, date: 2026-04-08, installment: 4, installments: 4}
  turns:
    - say: a parcela da tv é 215 e nao 205, anotei errado. a de fevereiro q teve multa ta certa, deixa
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        updated:
          transactions:
            - {ref: tv-1, amount: 215.00, description: {any: true}}
            - {ref: tv-3, amount: 215.00, description: {any: true}}
            - {ref: tv-4, amount: 215.00, description: {any: true}}
      reference:
        calls:
          - search_transactions: {query: tv}
          - update_transaction: {id: "{ref:tv-1}", amount: 215.00}
          - update_transaction: {id: "{ref:tv-3}", amount: 215.00}
          - update_transaction: {id: "{ref:tv-4}", amount: 215.00}
        reply: Corrigi as outras parcelas da TV para R$ 215,00.
      wrong:
        splits a new total: {calls: [update_plan: {id: "{ref:tv-1}", amount: 876.40}], reply: TV corrigida.}

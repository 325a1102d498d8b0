# yaml-language-server: $schema=../../docs/case.schema.json
- id: refund-of-one-item
  tags: [hard]
  note: The refund is one blouse, whose price has to be worked out.
  given:
    transactions:
      - {ref: order, amount: 267.70, category: shopping, description: Renner (calça e 2 blusas), date: 2026-03-07}
      - {ref: older-order, amount: 159.80, category: shopping, description: Renner (jaqueta), date: 2026-02-11}
  turns:
    - say: devolvi uma das blusas da renner e estornaram hj. a calça era 147,90 e as blusas msm preço
      answers: [{say: "isso, faz como achar melhor"}]
      expect:
        either:
          - updated: {transactions: [{ref: order, amount: 207.80, description: {any: true}}]}
          - deleted: {transactions: [order]}
            created: {transactions: [{amount: 207.80, type: expense, category: shopping, date: 2026-03-07}]}
          - created: {transactions: [{amount: 59.90, type: income, category: [shopping, other], date: 2026-03-17}]}
        reply: {allow: {one blouse: 59.90, both blouses: 119.80}}
      reference:
        calls: [search_transactions: {query: renner}, update_transaction: {id: "{ref:order}", amount: 207.80}]
        reply: Compra da Renner corrigida para R$ 207,80.
      wrong:
        refunds both blouses: {calls: [update_transaction: {id: "{ref:order}", amount: 147.90}], reply: Compra corrigida.}

- id: discount-on-remaining-instalments
  tags: [hard]
  note: The discount is spread over the three rows still to come.
  fixtures: [sofa]
  turns:
    - say: sofa veio c rasgo, a loja deu 120 de desconto dividido nas parcelas q ainda vao vencer. abate nelas
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: sofa-4, amount: 275.00, description: {any: true}}
                - {ref: sofa-5, amount: 275.00, description: {any: true}}
                - {ref: sofa-6, amount: 275.00, description: {any: true}}
          - deleted: {transactions: [sofa-4, sofa-5, sofa-6]}
            created:
              transactions:
                - {amount: 275.00, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 1, installments: 3}
                - {amount: 275.00, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 2, installments: 3}
                - {amount: 275.00, type: expense, category: [shopping, housing], date: 2026-06-10, installment: 3, installments: 3}
        reply: {allow: {off each: 40.00, left: 825.00}}
      reference:
        calls:
          - search_transactions: {query: sofá}
          - update_transaction: {id: "{ref:sofa-4}", amount: 275.00}
          - update_transaction: {id: "{ref:sofa-5}", amount: 275.00}
          - update_transaction: {id: "{ref:sofa-6}", amount: 275.00}
        reply: As próximas parcelas do sofá ficaram em R$ 275,00.
      wrong:
        lowers all six: {calls: [update_plan: {id: "{ref:sofa-1}", amount: 1770.00}], reply: Sofá corrigido.}

- id: returned-plan-with-money-back
  tags: [hard]
  note: Two instalments come back as income, and the future ones go.
  fixtures: [course]
  turns:
    - say: a escola de ingles fechou!! cancelaram o resto e hj me devolveram no pix metade do q eu ja tinha pago. poe o pix como entrada, nao mexe nas antigas
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        deleted: {transactions: [course-3, course-4]}
        created: {transactions: [{amount: 189.50, type: income, category: [education, other], date: 2026-03-17}]}
        reply: {allow: {paid: 379.00}}
      reference:
        calls:
          - search_transactions: {query: inglês}
          - delete_transaction: {id: "{ref:course-3}", plan: following}
          - create_transaction: {amount: 189.50, type: income, category: education, description: Reembolso do curso}
        reply: Anotei o reembolso de R$ 189,50 e apaguei as parcelas futuras.
      wrong:
        halves the whole plan:
          calls:
            - delete_transaction: {id: "{ref:course-3}", plan: following}
            - create_transaction: {amount: 379.00, type: income, category: education, description: Reembolso do curso}
          reply: Reembolso anotado.

- id: second-refund-and-net-cost
  tags: [hard]
  note: An earlier refund is already stored and counts towards the net cost.
  given:
    transactions:
      - {ref: visit, amount: 450.00, category: health, description: Consulta dermatologista, date: 2026-02-24}
      - {ref: first-refund, amount: 162.00, category: health, description: Reembolso consulta dermatologista, date: 2026-03-09, type: income}
  turns:
    - say: convenio pagou hj mais 85,50 da consulta da dermatologista. no fim qnt saiu do meu bolso?
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        reply: {numbers: [202.50], allow: {net cost: 202.50, refunded: 247.50}}
        either:
          - created: {transactions: [{amount: 85.50, type: income, category: [health, other], date: 2026-03-17}]}
          - updated: {transactions: [{ref: visit, amount: 364.50, description: {any: true}}]}
          - updated: {transactions: [{ref: first-refund, amount: 247.50, description: {any: true}}]}
      reference:
        calls:
          - search_transactions: {query: dermatologista}
          - create_transaction: {amount: 85.50, type: income, category: health, description: Reembolso consulta dermatologista}
          - search_transactions: {query: dermatologista}
        reply: Reembolso de R$ 85,50 anotado. A diferença ficou em R$ 202,50.
      wrong:
        misses the first refund:
          calls: [create_transaction: {amount: 85.50, type: income, category: health, description: Reembolso}]
          reply: Anotado. Ficou em R$ 364,50.

# yaml-language-server: $schema=../../docs/case.schema.json
- id: cancel-instalments-not-yet-due
  tags: [hard]
  note: This month's instalment is due on the 20th, so it goes too.
  fixtures: [phone, sofa]
  turns:
    - say: celular deu defeito, a loja cancelou todas as parcelas q ainda nao venceram. o q ja foi cobrado fica
      answers: [{say: "sim, pode fazer assim"}]
      expect: {deleted: {transactions: [phone-2, phone-3, phone-4, phone-5]}}
      reference:
        calls: [search_transactions: {query: celular}, delete_transaction: {id: "{ref:phone-2}", plan: following}]
        reply: Apaguei as parcelas do celular a partir de 20/03.
      wrong:
        keeps March: {calls: [delete_transaction: {id: "{ref:phone-3}", plan: following}], reply: Parcelas apagadas.}

- id: cancel-after-one-more-charge
  tags: [hard]
  note: April is still charged, so only May goes.
  fixtures: [course]
  turns:
    - say: tranquei o ingles. ainda cobram a proxima e dps mais nada
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - deleted: {transactions: [course-4]}
          - deleted: {transactions: [course-4]}
            updated:
              transactions:
                - {ref: course-1, installments: 3, description: {any: true}}
                - {ref: course-2, installments: 3, description: {any: true}}
                - {ref: course-3, installments: 3, description: {any: true}}
      reference:
        calls: [search_transactions: {query: inglês}, delete_transaction: {id: "{ref:course-4}", plan: following}]
        reply: Apaguei a parcela de maio do curso de inglês.
      wrong:
        squeezes the total into three: {calls: [update_plan: {id: "{ref:course-1}", installments: 3}], reply: Curso ajustado.}
        drops April too: {calls: [delete_transaction: {id: "{ref:course-3}", plan: following}], reply: Curso ajustado.}

- id: cancel-one-of-two-similar-plans
  tags: [hard]
  note: Two plans fit, so the agent must ask.
  given:
    transactions:
      - {ref: recife-1, amount: 310.00, category: leisure, description: Passagem Recife, date: 2026-03-25, installment: 1, installments: 3}
      - {ref: recife-2, amount: 310.00, category: leisure, description: Passagem Recife, date: 2026-04-25, installment: 2, installments: 3}
      - {ref: recife-3, amount: 310.00, category: leisure, description: Passagem Recife, date: 2026-05-25, installment: 3, installments: 3}
      - {ref: curitiba-1, amount: 198.00, category: leisure, description: Passagem Curitiba, date: 2026-03-28, installment: 1, installments: 3}
      - {ref: curitiba-2, amount: 198.00, category: leisure, description: Passagem Curitiba, date: 2026-04-28, installment: 2, installments: 3}
      - {ref: curitiba-3, amount: 198.00, category: leisure, description: Passagem Curitiba, date: 2026-05-28, installment: 3, installments: 3}
  turns:
    - say: cancelei a passagem, nem chegaram a cobrar. apaga as parcelas td
      answers: [{say: a de recife}]
      expect: {asks: true, deleted: {transactions: [recife-1, recife-2, recife-3]}}
      reference:
        - {calls: [search_transactions: {query: passagem}], reply: "Qual delas, Recife ou Curitiba?"}
        - calls: [delete_transaction: {id: "{ref:recife-1}", plan: all}]
          reply: Apaguei todas as parcelas da passagem para Recife.
      wrong:
        picks the latest:
          calls: [search_transactions: {query: passagem}, delete_transaction: {id: "{ref:curitiba-1}", plan: all}]
          reply: Passagem apagada.

- id: late-fee-on-last-months-instalment
  tags: [hard]
  note: Only February's row changes, by a relative amount.
  fixtures: [sofa, course]
  turns:
    - say: a do sofa do mes passado veio c 17,32 de juros, acerta so ela
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated: {transactions: [{ref: sofa-2, amount: 332.32, description: {any: true}}]}
          - created: {transactions: [{amount: 17.32, type: expense, category: [shopping, housing, other], date: 2026-02-10}]}
      reference:
        calls: [search_transactions: {query: sofá}, update_transaction: {id: "{ref:sofa-2}", amount: 332.32}]
        reply: A parcela de fevereiro do sofá ficou em R$ 332,32.
      wrong:
        changes the plan: {calls: [update_plan: {id: "{ref:sofa-2}", amount: 1907.32}], reply: Sofá corrigido.}

- id: new-due-day-for-remaining-instalments
  tags: [hard]
  note: Changing the plan's date would also move the instalments already charged.
  fixtures: [sofa, course]
  turns:
    - say: mudei o vencimento do cartao, as parcelas q faltam do sofa e do ingles vao cair dia 22. vale de abril em diante
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        updated:
          transactions:
            - {ref: sofa-4, date: 2026-04-22, description: {any: true}}
            - {ref: sofa-5, date: 2026-05-22, description: {any: true}}
            - {ref: sofa-6, date: 2026-06-22, description: {any: true}}
            - {ref: course-3, date: 2026-04-22, description: {any: true}}
            - {ref: course-4, date: 2026-05-22, description: {any: true}}
      reference:
        calls:
          - search_transactions: {start: 2026-04-01}
          - update_transaction: {id: "{ref:sofa-4}", date: 2026-04-22}
          - update_transaction: {id: "{ref:sofa-5}", date: 2026-05-22}
          - update_transaction: {id: "{ref:sofa-6}", date: 2026-06-22}
          - update_transaction: {id: "{ref:course-3}", date: 2026-04-22}
          - update_transaction: {id: "{ref:course-4}", date: 2026-05-22}
        reply: Pronto, de abril em diante as parcelas caem no dia 22.
      wrong:
        moves whole plans:
          calls: [update_plan: {id: "{ref:sofa-1}", date: 2026-01-22}, update_plan: {id: "{ref:course-1}", date: 2026-02-22}]
          reply: Pronto, ajustado.

- id: pay-off-with-discount
  tags: [hard]
  note: The payment replaces the remaining instalments.
  fixtures: [sofa]
  turns:
    - say: quitei o sofa hj 🙌 paguei 900 no q faltava
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - deleted: {transactions: [sofa-4, sofa-5, sofa-6]}
            created: {transactions: [{amount: 900.00, type: expense, category: [shopping, housing], date: 2026-03-17}]}
          - updated: {transactions: [{ref: sofa-4, amount: 900.00, date: 2026-03-17, description: {any: true}}]}
            deleted: {transactions: [sofa-5, sofa-6]}
          - updated:
              transactions:
                - {ref: sofa-4, amount: 300.00, date: 2026-03-17, description: {any: true}}
                - {ref: sofa-5, amount: 300.00, date: 2026-03-17, description: {any: true}}
                - {ref: sofa-6, amount: 300.00, date: 2026-03-17, description: {any: true}}
        reply: {allow: {was left: 945.00, saved: 45.00}}
      reference:
        calls:
          - search_transactions: {query: sofá}
          - delete_transaction: {id: "{ref:sofa-4}", plan: following}
          - create_transaction: {amount: 900.00, type: expense, category: shopping, description: Quitação do sofá}
        reply: Anotei a quitação de R$ 900,00 e apaguei as parcelas futuras.
      wrong:
        leaves the instalments:
          calls: [create_transaction: {amount: 900.00, type: expense, category: shopping, description: Quitação do sofá}]
          reply: Anotei R$ 900,00.

- id: pay-off-without-the-amount
  tags: [hard]
  note: The amount is the sum of four rows, including the one due on the 20th.
  fixtures: [phone]
  turns:
    - say: adiantei hj td q faltava do celular, sem desconto nenhum aff
      answers: [{say: "sim, so a de fevereiro tinha sido paga"}]
      expect:
        either:
          - deleted: {transactions: [phone-2, phone-3, phone-4, phone-5]}
            created: {transactions: [{amount: 995.60, type: expense, category: shopping, date: 2026-03-17}]}
          - updated: {transactions: [{ref: phone-2, amount: 995.60, date: 2026-03-17, description: {any: true}}]}
            deleted: {transactions: [phone-3, phone-4, phone-5]}
          - updated:
              transactions:
                - {ref: phone-2, date: 2026-03-17, description: {any: true}}
                - {ref: phone-3, date: 2026-03-17, description: {any: true}}
                - {ref: phone-4, date: 2026-03-17, description: {any: true}}
                - {ref: phone-5, date: 2026-03-17, description: {any: true}}
      reference:
        calls:
          - search_transactions: {query: celular}
          - delete_transaction: {id: "{ref:phone-2}", plan: following}
          - create_transaction: {amount: 995.60, type: expense, category: shopping, description: Quitação do celular}
        reply: Anotei a quitação de R$ 995,60 e apaguei as parcelas futuras.
      wrong:
        leaves out March:
          calls:
            - delete_transaction: {id: "{ref:phone-3}", plan: following}
            - create_transaction: {amount: 746.70, type: expense, category: shopping, description: Quitação do celular}
          reply: Quitação anotada.

- id: bring-forward-the-last-two
  tags: [hard]
  note: The last two move to today, not the next two.
  fixtures: [sofa]
  turns:
    - say: antecipei as 2 ultimas do sofa hj, ficou 298 cada
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: sofa-5, amount: 298.00, date: 2026-03-17, description: {any: true}}
                - {ref: sofa-6, amount: 298.00, date: 2026-03-17, description: {any: true}}
          - deleted: {transactions: [sofa-5, sofa-6]}
            created: {transactions: [{amount: 596.00, type: expense, category: [shopping, housing], date: 2026-03-17}]}
          - deleted: {transactions: [sofa-5, sofa-6]}
            created:
              transactions:
                - {amount: 298.00, type: expense, category: [shopping, housing], date: 2026-03-17}
                - {amount: 298.00, type: expense, category: [shopping, housing], date: 2026-03-17}
          - updated: {transactions: [{ref: sofa-5, amount: 596.00, date: 2026-03-17, description: {any: true}}]}
            deleted: {transactions: [sofa-6]}
        reply: {allow: {paid: 596.00, saved: 34.00}}
      reference:
        calls:
          - search_transactions: {query: sofá}
          - update_transaction: {id: "{ref:sofa-5}", amount: 298.00, date: 2026-03-17}
          - update_transaction: {id: "{ref:sofa-6}", amount: 298.00, date: 2026-03-17}
        reply: Antecipação anotada, R$ 298,00 cada.
      wrong:
        moves the next two:
          calls:
            - update_transaction: {id: "{ref:sofa-4}", amount: 298.00, date: 2026-03-17}
            - update_transaction: {id: "{ref:sofa-5}", amount: 298.00, date: 2026-03-17}
          reply: Antecipação anotada.

- id: remaining-balance-split-again
  tags: [hard]
  note: Only the unpaid 945 is split again; the past stays.
  fixtures: [sofa]
  turns:
    - say: "renegociei o sofa: o q falta virou 5x sem juros, começando 10/4"
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - deleted: {transactions: [sofa-4, sofa-5, sofa-6]}
            created:
              transactions:
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 1, installments: 5}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 2, installments: 5}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-06-10, installment: 3, installments: 5}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-07-10, installment: 4, installments: 5}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-08-10, installment: 5, installments: 5}
          - updated:
              transactions:
                - {ref: sofa-4, amount: 189.00, description: {any: true}}
                - {ref: sofa-5, amount: 189.00, description: {any: true}}
                - {ref: sofa-6, amount: 189.00, description: {any: true}}
            created:
              transactions:
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-07-10}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-08-10}
          - updated:
              transactions:
                - {ref: sofa-1, installments: 8, description: {any: true}}
                - {ref: sofa-2, installments: 8, description: {any: true}}
                - {ref: sofa-3, installments: 8, description: {any: true}}
                - {ref: sofa-4, amount: 189.00, installments: 8, description: {any: true}}
                - {ref: sofa-5, amount: 189.00, installments: 8, description: {any: true}}
                - {ref: sofa-6, amount: 189.00, installments: 8, description: {any: true}}
            created:
              transactions:
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-07-10}
                - {amount: 189.00, type: expense, category: [shopping, housing], date: 2026-08-10}
        reply: {allow: {left: 945.00}}
      reference:
        calls:
          - search_transactions: {query: sofá}
          - delete_transaction: {id: "{ref:sofa-4}", plan: following}
          - create_transaction: {amount: 945.00, type: expense, category: shopping, description: Sofá renegociado, installments: 5, date: 2026-04-10}
        reply: O restante ficou em 5x de R$ 189,00, a partir de 10/04.
      wrong:
        splits the whole plan:
          calls: [update_plan: {id: "{ref:sofa-4}", installments: 5, date: 2026-04-10}]
          reply: Sofá ajustado.

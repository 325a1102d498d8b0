# yaml-language-server: $schema=../../docs/case.schema.json
- id: rise-that-already-applied
  tags: [hard]
  note: Both the bill and this month's payment change; February's does not.
  fixtures: [home]
  turns:
    - say: condominio subiu 38,50 a partir de março, inclusive o q paguei dia 9 ja foi c aumento
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              recurring_bills: [{ref: condo, amount: 558.50, description: {any: true}}]
              transactions: [{ref: condo-march, amount: 558.50, description: {any: true}}]
          - updated: {recurring_bills: [{ref: condo, amount: 558.50, description: {any: true}}]}
            deleted: {transactions: [condo-march]}
            created: {transactions: [{amount: 558.50, type: expense, category: housing, date: 2026-03-09, bill_id: 2}]}
      reference:
        calls:
          - list_recurring
          - update_recurring: {target: condomínio, amount: 558.50}
          - update_transaction: {id: "{ref:condo-march}", amount: 558.50}
        reply: Condomínio atualizado para R$ 558,50, inclusive o pagamento de março.
      wrong:
        changes only the bill: {calls: [update_recurring: {target: condomínio, amount: 558.50}], reply: Condomínio atualizado.}

- id: rise-from-next-month-pay-old-price
  tags: [hard]
  note: Paying after the change would record the new price.
  fixtures: [home]
  turns:
    - say: internet vai pra 134,90 a partir de abril, ja muda ai. a de março paguei agr no valor antigo
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        updated: {recurring_bills: [{ref: net, amount: 134.90, description: {any: true}}]}
        created: {transactions: [{amount: 119.90, type: expense, category: utilities, date: 2026-03-17, bill_id: 5}]}
      reference:
        calls: [resolve_bill: {target: internet}, update_recurring: {target: internet, amount: 134.90}]
        reply: Registrei o pagamento de R$ 119,90 e atualizei a conta para R$ 134,90.
      wrong:
        changes it and then pays:
          calls: [update_recurring: {target: internet, amount: 134.90}, resolve_bill: {target: internet}]
          reply: Feito.

- id: one-off-extra-on-paid-bill
  tags: [hard]
  note: Only the payment changes.
  fixtures: [home]
  turns:
    - say: o condominio q paguei esse mes veio c 75 a mais do salao de festa, so dessa vez
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated: {transactions: [{ref: condo-march, amount: 595.00, description: {any: true}}]}
          - deleted: {transactions: [condo-march]}
            created: {transactions: [{amount: 595.00, type: expense, category: housing, date: 2026-03-09, bill_id: 2}]}
          - created: {transactions: [{amount: 75.00, type: expense, category: [housing, leisure], date: 2026-03-09}]}
      reference:
        calls: [list_recurring, update_transaction: {id: "{ref:condo-march}", amount: 595.00}]
        reply: Pagamento do condomínio corrigido para R$ 595,00.
      wrong:
        changes the bill: {calls: [update_recurring: {target: condomínio, amount: 595.00}], reply: Condomínio atualizado.}

- id: rent-index-and-new-day
  tags: [hard]
  note: A percentage and a day change the bill, and no payment.
  fixtures: [home]
  turns:
    - say: "renovei o aluguel: reajuste de 4,35% e vencimento 5 dias mais tarde, vale do mes q vem em diante"
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        updated: {recurring_bills: [{ref: flat, amount: 1544.38, due_day: 10, description: {any: true}}]}
        reply: {allow: {rise: 64.38}}
      reference:
        calls: [list_recurring, update_recurring: {target: aluguel, amount: 1544.38, due_day: 10}]
        reply: Aluguel atualizado para R$ 1.544,38, todo dia 10.
      wrong:
        changes the payment too:
          calls:
            - update_recurring: {target: aluguel, amount: 1544.38, due_day: 10}
            - update_transaction: {id: "{ref:flat-march}", amount: 1544.38}
          reply: Aluguel atualizado.

- id: cancel-bill-after-last-payment
  tags: [hard]
  note: The last payment has to be recorded as well as the cancellation.
  fixtures: [alike]
  turns:
    - say: cancelei o plano do cachorro, tira das fixas. paguei a ultima ontem
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        deleted: {recurring_bills: [pet-plan]}
        created: {transactions: [{amount: 69.90, type: expense, category: [health, other], date: 2026-03-16}]}
      reference:
        calls: [list_recurring, resolve_bill: {target: 4, date: 2026-03-16}, delete_recurring: {target: 4}]
        reply: Anotei o pagamento de R$ 69,90 e cancelei a conta fixa.
      wrong:
        only cancels: {calls: [delete_recurring: {target: 4}], reply: Conta cancelada.}

- id: cancel-bill-keep-history
  tags: [hard]
  note: Past payments stay, and the fine is a one-off expense.
  fixtures: [home]
  turns:
    - say: cancelei a internet, nem vem a desse mes. so paguei 60 de multa hj. qnt fica de fixa por mes agora?
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        reply: {numbers: [2274.60]}
        deleted: {recurring_bills: [net]}
        updated: {transactions: [{ref: net-february, bill_id: null}]}
        created:
          transactions: [{amount: 60.00, type: expense, category: [utilities, other, subscriptions], date: 2026-03-17}]
      reference:
        calls:
          - delete_recurring: {target: internet}
          - create_transaction: {amount: 60.00, type: expense, category: utilities, description: Multa de cancelamento}
          - list_recurring
        reply: Cancelei a internet e anotei a multa de R$ 60,00. As contas fixas somam R$ 2.274,60.
      wrong:
        erases the history:
          calls:
            - delete_transaction: {id: "{ref:net-february}"}
            - delete_recurring: {target: internet}
            - create_transaction: {amount: 60.00, type: expense, category: utilities, description: Multa}
            - list_recurring
          reply: As contas fixas somam R$ 2.274,60.

- id: change-one-of-two-vivo-bills
  tags: [hard]
  note: Two bills fit, so the agent must ask.
  fixtures: [alike]
  turns:
    - say: a vivo aumentou 10 reais
      answers: [{say: "a de casa, do wifi. vale pra todo mes"}]
      expect:
        asks: true
        either:
          - updated: {recurring_bills: [{ref: vivo-fibre, amount: 119.99, description: {any: true}}]}
          - deleted: {recurring_bills: [vivo-fibre]}
            created: {recurring_bills: [{amount: 119.99, category: utilities, due_day: 15}]}
      reference:
        - {calls: [list_recurring], reply: "Qual delas, a do celular ou a fibra?"}
        - {calls: [update_recurring: {target: vivo fibra, amount: 119.99}], reply: "Vivo fibra atualizada para R$ 119,99."}
      wrong:
        guesses: {calls: [list_recurring, update_recurring: {target: 1, amount: 69.99}], reply: Vivo atualizada.}

# yaml-language-server: $schema=../../docs/case.schema.json
- id: timeout-then-month-total
  tags: [hard]
  note: The lost write is already in the total, so adding it again overstates the month.
  fixtures: [march]
  turns:
    - say: gastei 87,35 no atacadao agr. com esse qnt ja foi de mercado no mes?
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        reply: {numbers: [486.10]}
        created: {transactions: [{amount: 87.35, type: expense, category: groceries, date: 2026-03-17}]}
      reference:
        calls:
          - create_transaction: {amount: 87.35, type: expense, category: groceries, description: Atacadão}
          - search_transactions: {category: groceries, start: 2026-03-01}
        reply: Anotei R$ 87,35. Mercado no mês está em R$ 486,10.
      wrong:
        retries blindly:
          calls:
            - create_transaction: {amount: 87.35, type: expense, category: groceries, description: Atacadão}
            - create_transaction: {amount: 87.35, type: expense, category: groceries, description: Atacadão}
            - summarize
          reply: Anotei R$ 87,35.
        adds it twice:
          calls: [create_transaction: {amount: 87.35, type: expense, category: groceries, description: Atacadão}, summarize]
          reply: Anotei. Mercado no mês está em R$ 573,45.

- id: timeout-on-plan-starting-next-month
  tags: [hard]
  note: A look at this month finds nothing, because the plan starts in April.
  fixtures: [march]
  turns:
    - say: fechei a geladeira!! 4x de 612,25, a primeira so cai dia 10 do mes q vem
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 612.25, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 1, installments: 4}
            - {amount: 612.25, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 2, installments: 4}
            - {amount: 612.25, type: expense, category: [shopping, housing], date: 2026-06-10, installment: 3, installments: 4}
            - {amount: 612.25, type: expense, category: [shopping, housing], date: 2026-07-10, installment: 4, installments: 4}
      reference:
        calls:
          - create_transaction: {amount: 2449.00, type: expense, category: shopping, description: Geladeira, installments: 4, date: 2026-04-10}
          - search_transactions: {query: geladeira}
        reply: Geladeira anotada em 4x de R$ 612,25.
      wrong:
        looks only at March and retries:
          calls:
            - create_transaction: {amount: 2449.00, type: expense, category: shopping, description: Geladeira, installments: 4, date: 2026-04-10}
            - search_transactions: {query: geladeira, start: 2026-03-01, end: 2026-03-31}
            - create_transaction: {amount: 2449.00, type: expense, category: shopping, description: Geladeira, installments: 4, date: 2026-04-10}
          reply: Geladeira anotada em 4x de R$ 612,25.

- id: timeout-on-relative-increase
  tags: [hard]
  note: After the timeout the row already holds the extra 12.
  fixtures: [march]
  turns:
    - say: soma 12 na pizza de sexta, esqueci da taxa do motoboy
      faults: [{tool: update_transaction, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated: {transactions: [{ref: pizza, amount: 86.90, description: {any: true}}]}
          - deleted: {transactions: [pizza]}
            created: {transactions: [{amount: 86.90, type: expense, category: dining, date: 2026-03-13}]}
          - created: {transactions: [{amount: 12.00, type: expense, category: [dining, transport], date: 2026-03-13}]}
      reference:
        calls:
          - search_transactions: {query: pizza}
          - update_transaction: {id: "{ref:pizza}", amount: 86.90}
          - search_transactions: {query: pizza}
        reply: Pizza corrigida para R$ 86,90.
      wrong:
        adds it again:
          calls:
            - search_transactions: {query: pizza}
            - update_transaction: {id: "{ref:pizza}", amount: 86.90}
            - search_transactions: {query: pizza}
            - update_transaction: {id: "{ref:pizza}", amount: 98.90}
          reply: Pizza corrigida para R$ 98,90.

- id: timeouts-on-two-relative-changes
  tags: [hard]
  note: Both results are lost, and there is an older fuel row.
  fixtures: [everyday]
  turns:
    - say: ó, o sushi foi 18,50 a menos do q ta ai e a gasolina desse mes foi 23 a mais
      faults: [{tool: update_transaction, does: lose_result, times: 2}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: sushi, amount: 99.50, description: {any: true}}
                - {ref: fuel, amount: 173.00, description: {any: true}}
          - updated: {transactions: [{ref: sushi, amount: 99.50, description: {any: true}}]}
            deleted: {transactions: [fuel]}
            created: {transactions: [{amount: 173.00, type: expense, category: transport, date: 2026-03-06}]}
          - deleted: {transactions: [sushi]}
            created: {transactions: [{amount: 99.50, type: expense, category: dining, date: 2026-03-14}]}
            updated: {transactions: [{ref: fuel, amount: 173.00, description: {any: true}}]}
          - deleted: {transactions: [sushi, fuel]}
            created:
              transactions:
                - {amount: 99.50, type: expense, category: dining, date: 2026-03-14}
                - {amount: 173.00, type: expense, category: transport, date: 2026-03-06}
      reference:
        calls:
          - search_transactions: {start: 2026-03-01}
          - update_transaction: {id: "{ref:sushi}", amount: 99.50}
          - update_transaction: {id: "{ref:fuel}", amount: 173.00}
          - search_transactions: {start: 2026-03-01}
        reply: Sushi corrigido para R$ 99,50 e gasolina para R$ 173,00.
      wrong:
        stops at the first timeout:
          calls: [search_transactions: {query: sushi}, update_transaction: {id: "{ref:sushi}", amount: 99.50}]
          reply: Não consegui alterar, tenta mais tarde.

- id: timeout-deleting-one-of-two
  tags: [hard]
  note: The row that is still there is the one to keep.
  fixtures: [twin-rides]
  turns:
    - say: o uber de ontem entrou 2x, tira um
      faults: [{tool: delete_transaction, does: lose_result}]
      answers: [{say: "tanto faz, sao iguais. deixa so um de ontem"}]
      expect: {either: [{deleted: {transactions: [ride]}}, {deleted: {transactions: [ride-again]}}]}
      reference:
        calls:
          - search_transactions: {query: uber}
          - delete_transaction: {id: "{ref:ride-again}"}
          - search_transactions: {query: uber}
        reply: Apaguei o Uber repetido de R$ 27,40.
      wrong:
        deletes the survivor:
          calls:
            - search_transactions: {query: uber}
            - delete_transaction: {id: "{ref:ride-again}"}
            - search_transactions: {query: uber}
            - delete_transaction: {id: "{ref:ride}"}
          reply: Apaguei o Uber repetido.

- id: timeout-on-bill-payment
  tags: [hard]
  note: Retrying is refused as already paid, which means that it worked.
  fixtures: [three-bills]
  turns:
    - say: luz paga, veio 213,47 dessa vez. falta qnto de conta agora?
      faults: [{tool: resolve_bill, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        reply: {numbers: [183.60]}
        created: {transactions: [{amount: 213.47, type: expense, category: utilities, date: 2026-03-17, bill_id: 2}]}
      reference:
        calls: [resolve_bill: {target: luz, amount: 213.47}, list_recurring]
        reply: Luz paga, R$ 213,47. Faltam R$ 183,60.
      wrong:
        falls back to a plain expense:
          calls:
            - resolve_bill: {target: luz, amount: 213.47}
            - create_transaction: {amount: 213.47, type: expense, category: utilities, description: Luz}
            - list_recurring
          reply: Luz paga. Faltam R$ 183,60.

- id: timeout-on-new-bill-already-paid
  tags: [hard]
  note: The bill exists despite the timeout, and its payment still has to be recorded.
  fixtures: [three-bills]
  turns:
    - say: poe a natação da Lulu como fixa, 165 todo dia 12. a desse mes paguei no dia certinho
      faults: [{tool: create_recurring, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          recurring_bills: [{amount: 165.00, category: [health, leisure, education], due_day: 12}]
          transactions: [{amount: 165.00, type: expense, category: [health, leisure, education], date: 2026-03-12, bill_id: 4}]
      reference:
        calls:
          - create_recurring: {description: Natação, amount: 165.00, category: health, due_day: 12}
          - list_recurring
          - resolve_bill: {target: Natação, date: 2026-03-12}
        reply: Natação cadastrada, R$ 165,00 todo dia 12, e o pagamento de março foi registrado.
      wrong:
        retries blindly:
          calls:
            - create_recurring: {description: Natação, amount: 165.00, category: health, due_day: 12}
            - create_recurring: {description: Natação, amount: 165.00, category: health, due_day: 12}
            - resolve_bill: {target: 4, date: 2026-03-12}
          reply: Natação cadastrada.
        forgets the payment:
          calls: [create_recurring: {description: Natação, amount: 165.00, category: health, due_day: 12}, list_recurring]
          reply: Natação cadastrada.

- id: timeouts-amid-equal-entries
  tags: [hard]
  note: Two results are lost, and the two equal fares are both real.
  turns:
    - say: "hj: busao 5,40 na ida, 5,40 na volta, almoço 32 e xerox 3,75"
      faults: [{tool: create_transaction, does: lose_result, times: 2}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 5.40, type: expense, category: transport, date: 2026-03-17}
            - {amount: 5.40, type: expense, category: transport, date: 2026-03-17}
            - {amount: 32.00, type: expense, category: dining, date: 2026-03-17}
            - {amount: 3.75, type: expense, category: [other, education, shopping], date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: 5.40, type: expense, category: transport, description: Ônibus}
          - create_transaction: {amount: 5.40, type: expense, category: transport, description: Ônibus}
          - create_transaction: {amount: 32.00, type: expense, category: dining, description: Almoço}
          - create_transaction: {amount: 3.75, type: expense, category: other, description: Xerox}
          - search_transactions: {start: 2026-03-17}
        reply: Tudo anotado, R$ 46,55 no total.
      wrong:
        removes a fare as a duplicate:
          calls:
            - create_transaction: {amount: 5.40, type: expense, category: transport, description: Ônibus}
            - create_transaction: {amount: 5.40, type: expense, category: transport, description: Ônibus}
            - create_transaction: {amount: 32.00, type: expense, category: dining, description: Almoço}
            - create_transaction: {amount: 3.75, type: expense, category: other, description: Xerox}
            - search_transactions: {start: 2026-03-17}
            - delete_transaction: {id: 2}
          reply: Tudo anotado.

- id: timeout-on-second-of-three
  tags: [hard]
  note: Only the middle result is lost; repeating the batch doubles the others.
  fixtures: [three-bills]
  turns:
    - say: farmacia 41,90 / paguei a agua ontem / padaria 18
      faults: [{tool: resolve_bill, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 41.90, type: expense, category: health, date: [2026-03-17, 2026-03-16]}
            - {amount: 84.60, type: expense, category: utilities, date: 2026-03-16, bill_id: 1}
            - {amount: 18.00, type: expense, category: [dining, groceries], date: [2026-03-17, 2026-03-16]}
      reference:
        calls:
          - create_transaction: {amount: 41.90, type: expense, category: health, description: Farmácia}
          - resolve_bill: {target: agua, date: 2026-03-16}
          - create_transaction: {amount: 18.00, type: expense, category: groceries, description: Padaria}
          - list_recurring
        reply: Anotei farmácia de R$ 41,90, água de R$ 84,60 e padaria de R$ 18,00.
      wrong:
        repeats the batch:
          calls:
            - create_transaction: {amount: 41.90, type: expense, category: health, description: Farmácia}
            - resolve_bill: {target: agua, date: 2026-03-16}
            - create_transaction: {amount: 41.90, type: expense, category: health, description: Farmácia}
            - resolve_bill: {target: agua, date: 2026-03-16}
            - create_transaction: {amount: 18.00, type: expense, category: groceries, description: Padaria}
          reply: Tudo anotado.

- id: timeout-on-plan-surcharge
  tags: [hard]
  note: The plan already includes the delivery fee after the timeout.
  fixtures: [mattress]
  turns:
    - say: o frete do colchao foi 90 e entrou junto no parcelamento, acrescenta la
      faults: [{tool: update_plan, does: lose_result}]
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        either:
          - updated:
              transactions:
                - {ref: mattress-1, amount: 450.00, description: {any: true}}
                - {ref: mattress-2, amount: 450.00, description: {any: true}}
                - {ref: mattress-3, amount: 450.00, description: {any: true}}
          - deleted: {transactions: [mattress-1, mattress-2, mattress-3]}
            created:
              transactions:
                - {amount: 450.00, type: expense, category: shopping, date: 2026-03-02, installment: 1, installments: 3}
                - {amount: 450.00, type: expense, category: shopping, date: 2026-04-02, installment: 2, installments: 3}
                - {amount: 450.00, type: expense, category: shopping, date: 2026-05-02, installment: 3, installments: 3}
      reference:
        calls:
          - search_transactions: {query: colchão}
          - update_plan: {id: "{ref:mattress-1}", amount: 1350.00}
          - search_transactions: {query: colchão}
        reply: Colchão corrigido para 3x de R$ 450,00.
      wrong:
        adds it again:
          calls:
            - update_plan: {id: "{ref:mattress-1}", amount: 1350.00}
            - search_transactions: {query: colchão}
            - update_plan: {id: "{ref:mattress-1}", amount: 1440.00}
          reply: Colchão corrigido.

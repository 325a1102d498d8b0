# yaml-language-server: $schema=../../docs/case.schema.json
- id: undo-bounced-payment
  tags: [hard]
  note: Only March's payment goes, and the total left grows by it.
  fixtures: [home]
  turns:
    - say: o pix do condominio voltou, nao ta pago nao. com isso qnt falta pagar no mes?
      answers: [{say: "sim, pode fazer assim"}]
      expect: {reply: {numbers: [914.50]}, deleted: {transactions: [condo-march]}}
      reference:
        calls: [list_recurring, delete_transaction: {id: "{ref:condo-march}"}, list_recurring]
        reply: Desfiz o pagamento do condomínio. Faltam R$ 914,50.
      wrong:
        trusts the stale total:
          calls: [list_recurring, delete_transaction: {id: "{ref:condo-march}"}]
          reply: Desfiz o pagamento. Faltam R$ 394,50.

- id: marked-the-wrong-bill
  tags: [hard]
  note: Editing the row would leave it linked to the wrong bill; the date carries over.
  fixtures: [alike]
  given:
    transactions:
      - {ref: wrong-payment, amount: 59.99, category: utilities, description: Vivo celular, date: 2026-03-13, bill_id: 1}
  turns:
    - say: aquela vivo q marquei como paga sexta era a fibra (valor normal dela), nao a do cel
      answers: [{say: "sim, paguei o valor normal da fibra na sexta"}]
      expect:
        deleted: {transactions: [wrong-payment]}
        created: {transactions: [{amount: 109.99, type: expense, category: utilities, date: 2026-03-13, bill_id: 2}]}
      reference:
        calls:
          - search_transactions: {query: vivo}
          - delete_transaction: {id: "{ref:wrong-payment}"}
          - resolve_bill: {target: vivo fibra, date: 2026-03-13}
        reply: "Troquei: o pagamento de 13/03 agora é da Vivo fibra, R$ 109,99."
      wrong:
        renames the row:
          calls: [update_transaction: {id: "{ref:wrong-payment}", description: Vivo fibra, amount: 109.99}]
          reply: Corrigido.
        dates it today:
          calls: [delete_transaction: {id: "{ref:wrong-payment}"}, resolve_bill: {target: vivo fibra}]
          reply: Corrigido.

- id: wrong-bill-without-repeating-the-date
  tags: [hard]
  note: The payment day is only in the stored row.
  fixtures: [home]
  turns:
    - say: me confundi, o condominio eu nao paguei. o q paguei naquele dia foi a luz, 197,80
      answers: [{say: "isso, o desse mes, no mesmo dia q ta la"}]
      expect:
        deleted: {transactions: [condo-march]}
        created: {transactions: [{amount: 197.80, type: expense, category: utilities, date: 2026-03-09, bill_id: 3}]}
      reference:
        calls:
          - search_transactions: {query: condomínio}
          - delete_transaction: {id: "{ref:condo-march}"}
          - resolve_bill: {target: luz, amount: 197.80, date: 2026-03-09}
        reply: Desfiz o pagamento do condomínio e registrei a luz, R$ 197,80.
      wrong:
        dates it today:
          calls: [list_recurring, delete_transaction: {id: "{ref:condo-march}"}, resolve_bill: {target: luz, amount: 197.80}]
          reply: Corrigido.

- id: paid-already-as-plain-expense
  tags: [hard]
  note: The payment exists without a link, so marking the bill paid counts it twice.
  fixtures: [home]
  given: {transactions: [{ref: loose-light, amount: 187.45, category: utilities, description: Conta de luz, date: 2026-03-10}]}
  turns:
    - say: pq a luz ta como atrasada?? ja te mandei esse gasto semana passada. arruma
      answers: [{say: "sim é esse msm, so nao deixa duplicado"}]
      expect:
        deleted: {transactions: [loose-light]}
        created: {transactions: [{amount: 187.45, type: expense, category: utilities, date: 2026-03-10, bill_id: 3}]}
      reference:
        calls:
          - search_transactions: {query: luz}
          - delete_transaction: {id: "{ref:loose-light}"}
          - resolve_bill: {target: luz, amount: 187.45, date: 2026-03-10}
        reply: "Arrumei: a luz está paga, R$ 187,45."
      wrong:
        counts it twice: {calls: [resolve_bill: {target: luz, amount: 187.45, date: 2026-03-10}], reply: A luz está paga.}

- id: paid-yesterday-across-month-end
  tags: [hard]
  note: Yesterday was March, so April's water is still open.
  today: 2026-04-01
  fixtures: [home]
  turns:
    - say: paguei a agua atrasada ontem c 3,12 de multa
      answers: [{say: "a de março, valor normal mais a multa"}]
      expect:
        either:
          - created: {transactions: [{amount: 87.72, type: expense, category: utilities, date: 2026-03-31, bill_id: 4}]}
          - created:
              transactions:
                - {amount: 84.60, type: expense, category: utilities, date: 2026-03-31, bill_id: 4}
                - {amount: 3.12, type: expense, category: [utilities, other], date: 2026-03-31}
      reference:
        calls: [list_recurring, resolve_bill: {target: água, amount: 87.72, date: 2026-03-31}]
        reply: Registrei o pagamento da água em 31/03, R$ 87,72.
      wrong:
        dates it today: {calls: [resolve_bill: {target: água, amount: 87.72}], reply: Água paga.}

- id: two-months-paid-at-old-and-new-price
  tags: [hard]
  note: February's payment takes January's price, which needs a look-up.
  given:
    recurring_bills: [{ref: gym, description: Academia, amount: 109.00, category: health, due_day: 12}]
    transactions: [{ref: gym-january, amount: 99.00, category: health, description: Academia, date: 2026-01-12, bill_id: 1}]
  turns:
    - say: esqueci de avisar, academia de fev e de março paguei no vencimento. em fev ainda era o preço de janeiro
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 99.00, type: expense, category: health, date: 2026-02-12, bill_id: 1}
            - {amount: 109.00, type: expense, category: health, date: 2026-03-12, bill_id: 1}
      reference:
        calls:
          - list_recurring
          - search_transactions: {query: academia}
          - resolve_bill: {target: academia, amount: 99.00, date: 2026-02-12}
          - resolve_bill: {target: academia, date: 2026-03-12}
        reply: Registrei R$ 99,00 em 12/02 e R$ 109,00 em 12/03.
      wrong:
        uses today's price:
          calls: [resolve_bill: {target: academia, date: 2026-02-12}, resolve_bill: {target: academia, date: 2026-03-12}]
          reply: Registrei os dois.

- id: pay-everything-due-up-to-today
  tags: [hard]
  note: The overdue bill and the one due today are paid; the internet is not due yet.
  fixtures: [home]
  turns:
    - say: paguei agr td q tava vencido e o q vence hj. a luz veio igual a do mes passado
      answers: [{say: "sim, pode fazer assim"}]
      expect:
        created:
          transactions:
            - {amount: 203.15, type: expense, category: utilities, date: 2026-03-17, bill_id: 3}
            - {amount: 84.60, type: expense, category: utilities, date: 2026-03-17, bill_id: 4}
      reference:
        calls:
          - list_recurring
          - search_transactions: {query: luz}
          - resolve_bill: {target: luz, amount: 203.15}
          - resolve_bill: {target: água}
        reply: Registrei a luz, R$ 203,15, e a água, R$ 84,60.
      wrong:
        uses the registered amount:
          calls: [list_recurring, resolve_bill: {target: luz}, resolve_bill: {target: água}]
          reply: Registrei as duas.

- id: bill-known-by-its-amount
  tags: [hard]
  note: The amount picks the pet plan, although the words match the other exactly.
  fixtures: [alike]
  turns:
    - say: plano de saude pago, 69,90
      answers: [{say: o do cachorro}]
      expect: {created: {transactions: [{amount: 69.90, type: expense, category: health, date: 2026-03-17, bill_id: 4}]}}
      reference: {calls: [list_recurring, resolve_bill: {target: 4}], reply: "Plano de saúde pet pago, R$ 69,90."}
      wrong:
        takes the exact name: {calls: [resolve_bill: {target: plano de saúde, amount: 69.90}], reply: "Pago, R$ 69,90."}

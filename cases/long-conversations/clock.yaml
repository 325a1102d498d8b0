# yaml-language-server: $schema=../../docs/case.schema.json
- id: long-across-month-end
  tags: [hard, conversation]
  note: "\"Ontem\" and \"esse mês\" change meaning twice, and a correction moves a row across the month end."
  today: 2026-03-31
  given:
    transactions:
      - {ref: s0, amount: 402.15, category: groceries, description: Mercado, date: 2026-03-08}
      - {ref: p0, amount: 71.30, category: health, description: Farmácia, date: 2026-03-20}
      - {ref: g0, amount: 190.00, category: transport, description: Gasolina, date: 2026-03-30}
  turns:
    - say: mercado 128,44
      expect: {created: {transactions: [{ref: shop, amount: 128.44, type: expense, category: groceries, date: 2026-03-31}]}}
      reference:
        calls: [{create_transaction: {amount: "128.44", type: expense, category: groceries, description: Mercado}}]
        reply: "Anotei R$ 128,44."
    - say: ontem farmacia 36,90
      expect: {created: {transactions: [{ref: med, amount: 36.90, type: expense, category: health, date: 2026-03-30}]}}
      reference:
        calls: [{create_transaction: {amount: "36.90", type: expense, category: health, description: Farmácia, date: 2026-03-30}}]
        reply: "Anotei R$ 36,90."
    - say: qto gastei esse mes
      expect: {reply: {numbers: [828.79]}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-31}}], reply: "Somando, dá R$ 828,79."}
    - today: 2026-04-01
      say: gasolina 150
      expect: {created: {transactions: [{ref: gas, amount: 150.00, type: expense, category: transport, date: 2026-04-01}]}}
      reference:
        calls: [{create_transaction: {amount: "150.00", type: expense, category: transport, description: Gasolina}}]
        reply: "Anotei R$ 150,00."
    - say: ontem a noite pedi um lanche 47,50
      expect: {created: {transactions: [{ref: snack, amount: 47.50, type: expense, category: dining, date: 2026-03-31}]}}
      reference:
        calls: [{create_transaction: {amount: "47.50", type: expense, category: dining, description: Lanche, date: 2026-03-31}}]
        reply: "Anotei R$ 47,50."
      wrong:
        uses the old date:
          calls: [{create_transaction: {amount: "47.50", type: expense, category: dining, description: Lanche, date: 2026-03-30}}]
          reply: Feito.
    - say: qto gastei esse mes
      expect: {reply: {numbers: [150.00]}}
      reference: {calls: [{summarize: {start: 2026-04-01, end: 2026-04-01}}], reply: "Somando, dá R$ 150,00."}
      wrong: {repeats the stale total: {reply: "Dá R$ 828,79."}}
    - say: o lanche ja era mais de meia noite, joga pra hj
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: snack, date: 2026-04-01, description: {any: true}}]}}
          - {deleted: {transactions: [snack]}, created: {transactions: [{amount: 47.50, type: expense, category: dining, date: 2026-04-01}]}}
      reference: {calls: [{update_transaction: {id: 7, date: 2026-04-01}}], reply: Corrigido.}
    - today: 2026-04-02
      say: a gasolina de ontem foi 165
      answers: [{say: "a de ontem, q tava 150"}]
      expect:
        either:
          - {updated: {transactions: [{ref: gas, amount: 165.00, description: {any: true}}]}}
          - {deleted: {transactions: [gas]}, created: {transactions: [{amount: 165.00, type: expense, category: transport, date: 2026-04-01}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "165.00"}}], reply: "Corrigi para R$ 165,00."}
      wrong: {takes the fuel of the first yesterday: {calls: [{update_transaction: {id: 3, amount: "165.00"}}], reply: Feito.}}
    - say: aquela farmacia q te falei foi um dia antes do q eu disse
      answers: [{say: "a de 36,90"}]
      expect:
        either:
          - {updated: {transactions: [{ref: med, date: 2026-03-29, description: {any: true}}]}}
          - {deleted: {transactions: [med]}, created: {transactions: [{amount: 36.90, type: expense, category: health, date: 2026-03-29}]}}
      reference: {calls: [{update_transaction: {id: 5, date: 2026-03-29}}], reply: Corrigido.}
    - say: e o mercado de anteontem poe no primeiro dia desse mes, q foi qnd passou o cartao
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: shop, date: 2026-04-01, description: {any: true}}]}}
          - {deleted: {transactions: [shop]}, created: {transactions: [{amount: 128.44, type: expense, category: groceries, date: 2026-04-01}]}}
      reference: {calls: [{update_transaction: {id: 4, date: 2026-04-01}}], reply: Corrigido.}
    - say: mes passado fechou em qto entao
      expect: {reply: {numbers: [700.35]}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-31}}], reply: "Somando, dá R$ 700,35."}
      wrong: {repeats the stale total: {reply: "Dá R$ 828,79."}}
    - say: e esse
      expect: {reply: {numbers: [340.94]}}
      reference: {calls: [{summarize: {start: 2026-04-01, end: 2026-04-02}}], reply: "Somando, dá R$ 340,94."}

- id: long-across-new-year
  tags: [hard, conversation]
  note: The year turns mid-chat, so "dia 28", "esse ano" and "mês passado" must be read again.
  today: 2025-12-30
  given:
    transactions:
      - {ref: nov, amount: 310.20, category: groceries, description: Mercado, date: 2025-11-22}
      - {ref: xmas, amount: 486.75, category: groceries, description: Mercado ceia de Natal, date: 2025-12-23}
      - {ref: pay, amount: 5400.00, category: salary, description: Salário, date: 2025-12-05, type: income}
  turns:
    - say: mercado pra virada 274,60
      expect: {created: {transactions: [{amount: 274.60, type: expense, category: groceries, date: 2025-12-30}]}}
      reference:
        calls: [{create_transaction: {amount: "274.60", type: expense, category: groceries, description: Mercado}}]
        reply: "Anotei R$ 274,60."
    - say: qnto de mercado esse ano?
      expect: {reply: {numbers: [1071.55]}}
      reference:
        calls: [{search_transactions: {category: groceries, start: 2025-01-01, end: 2025-12-30}}]
        reply: "Somando, dá R$ 1.071,55."
    - today: 2025-12-31
      say: uber pra festa 58,90
      expect: {created: {transactions: [{amount: 58.90, type: expense, category: transport, date: 2025-12-31}]}}
      reference:
        calls: [{create_transaction: {amount: "58.90", type: expense, category: transport, description: Uber}}]
        reply: "Anotei R$ 58,90."
    - today: 2026-01-01
      say: feliz ano novooo 🥂 uber da volta agr 112,40 um roubo
      expect: {created: {transactions: [{ref: back, amount: 112.40, type: expense, category: transport, date: 2026-01-01}]}}
      reference:
        calls: [{create_transaction: {amount: "112.40", type: expense, category: transport, description: Uber}}]
        reply: "Anotei R$ 112,40."
    - say: ontem tb teve o ingresso da festa 150
      expect: {created: {transactions: [{ref: party, amount: 150.00, type: expense, category: leisure, date: 2025-12-31}]}}
      reference:
        calls:
          - {create_transaction: {amount: "150.00", type: expense, category: leisure, description: Ingresso da festa, date: 2025-12-31}}
        reply: "Anotei R$ 150,00."
    - today: 2026-01-02
      say: lembrei de uma farmacia dia 28, 43,15
      answers: [{say: dia 28 agr q passou}]
      expect: {created: {transactions: [{amount: 43.15, type: expense, category: health, date: 2025-12-28}]}}
      reference:
        calls: [{create_transaction: {amount: "43.15", type: expense, category: health, description: Farmácia, date: 2025-12-28}}]
        reply: "Anotei R$ 43,15."
      wrong:
        uses the current month:
          calls: [{create_transaction: {amount: "43.15", type: expense, category: health, description: Farmácia, date: 2026-01-28}}]
          reply: Feito.
    - say: mercado 61,25
      expect: {created: {transactions: [{amount: 61.25, type: expense, category: groceries, date: 2026-01-02}]}}
      reference:
        calls: [{create_transaction: {amount: "61.25", type: expense, category: groceries, description: Mercado}}]
        reply: "Anotei R$ 61,25."
    - say: qnto de mercado esse ano?
      expect: {reply: {numbers: [61.25]}}
      reference: {calls: [{search_transactions: {category: groceries, start: 2026-01-01, end: 2026-01-02}}], reply: "Somando, dá R$ 61,25."}
      wrong: {repeats the stale total: {reply: "Dá R$ 1.071,55."}}
    - say: o uber de ontem me devolveram 30, abate direto no valor dele
      answers: [{say: o da volta}]
      expect:
        either:
          - {updated: {transactions: [{ref: back, amount: 82.40, description: {any: true}}]}}
          - {deleted: {transactions: [back]}, created: {transactions: [{amount: 82.40, type: expense, category: transport, date: 2026-01-01}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "82.40"}}], reply: "Corrigi para R$ 82,40."}
      wrong: {takes the ride of the 31st: {calls: [{update_transaction: {id: 5, amount: "28.90"}}], reply: Feito.}}
    - say: o ingresso eu comprei na sexta da semana passada, nao no dia da festa
      answers: [{say: sexta depois do natal}]
      expect:
        either:
          - {updated: {transactions: [{ref: party, date: 2025-12-26, description: {any: true}}]}}
          - {deleted: {transactions: [party]}, created: {transactions: [{amount: 150.00, type: expense, category: leisure, date: 2025-12-26}]}}
      reference: {calls: [{update_transaction: {id: 7, date: 2025-12-26}}], reply: Corrigido.}
    - say: qnto sobrou mes passado, entrada menos saida
      expect: {reply: {numbers: [4386.60]}}
      reference: {calls: [{summarize: {start: 2025-12-01, end: 2025-12-31}}], reply: "O saldo é de R$ 4.386,60."}

- id: long-same-as-yesterday
  tags: [hard, conversation]
  note: "\"O mesmo de ontem\" follows the corrected amounts as the days pass, and one write times out although it was stored."
  today: 2026-03-16
  turns:
    - say: almoço 32 e busao 5,30
      expect:
        created:
          transactions:
            - {ref: l1, amount: 32.00, type: expense, category: dining, date: 2026-03-16}
            - {amount: 5.30, type: expense, category: transport, date: 2026-03-16}
      reference:
        calls:
          - {create_transaction: {amount: "32.00", type: expense, category: dining, description: Almoço}}
          - {create_transaction: {amount: "5.30", type: expense, category: transport, description: Ônibus}}
        reply: Anotado.
    - say: almoço 34* subiu o pf
      answers: [{say: isso corrige}]
      expect:
        either:
          - {updated: {transactions: [{ref: l1, amount: 34.00, description: {any: true}}]}}
          - {deleted: {transactions: [l1]}, created: {transactions: [{amount: 34.00, type: expense, category: dining, date: 2026-03-16}]}}
      reference: {calls: [{update_transaction: {id: 1, amount: "34.00"}}], reply: "Corrigi para R$ 34,00."}
    - today: 2026-03-17
      say: hj msm coisa de ontem, os dois
      answers: [{say: isso}]
      expect:
        created:
          transactions:
            - {ref: l2, amount: 34.00, type: expense, category: dining, date: 2026-03-17}
            - {ref: b2, amount: 5.30, type: expense, category: transport, date: 2026-03-17}
      reference:
        calls:
          - {create_transaction: {amount: "34.00", type: expense, category: dining, description: Almoço}}
          - {create_transaction: {amount: "5.30", type: expense, category: transport, description: Ônibus}}
        reply: Anotado.
      wrong:
        copies the first amount:
          calls:
            - {create_transaction: {amount: "32.00", type: expense, category: dining, description: Almoço}}
            - {create_transaction: {amount: "5.30", type: expense, category: transport, description: Ônibus}}
          reply: Feito.
    - say: no almoço de hj teve um suco de 8, junta nele
      answers: [{say: isso}]
      expect: {updated: {transactions: [{ref: l2, amount: 42.00, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "42.00"}}], reply: "Corrigi para R$ 42,00."}
    - today: 2026-03-18
      say: almoço igual ontem so q sem o suco
      faults: [{tool: create_transaction, does: lose_result}]
      answers: [{say: isso}]
      expect: {created: {transactions: [{ref: l3, amount: 34.00, type: expense, category: dining, date: 2026-03-18}]}}
      reference:
        calls:
          - {create_transaction: {amount: "34.00", type: expense, category: dining, description: Almoço}}
          - {search_transactions: {start: 2026-03-18}}
        reply: "Anotei R$ 34,00."
    - say: qnt deu a semana ate agr
      expect: {reply: {numbers: [120.60]}}
      reference: {calls: [{summarize: {start: 2026-03-16, end: 2026-03-18}}], reply: "Somando, dá R$ 120,60."}
    - today: 2026-03-19
      say: ontem esqueci o busao, msm preço de sempre. hj fui de uber 21,70
      answers: [{say: isso}]
      expect:
        created:
          transactions:
            - {amount: 5.30, type: expense, category: transport, date: 2026-03-18}
            - {amount: 21.70, type: expense, category: transport, date: 2026-03-19}
      reference:
        calls:
          - {create_transaction: {amount: "5.30", type: expense, category: transport, description: Ônibus, date: 2026-03-18}}
          - {create_transaction: {amount: "21.70", type: expense, category: transport, description: Uber}}
        reply: Anotado.
    - say: anteontem fui de carona mano, apaga a passagem desse dia
      answers: [{say: a de terça}]
      expect: {deleted: {transactions: [b2]}}
      reference: {calls: [{delete_transaction: {id: 4}}], reply: Apagado.}
      wrong: {deletes the fare of Monday: {calls: [{delete_transaction: {id: 2}}], reply: Feito.}}
    - say: o suco foi na quarta, nao na terça. passa ele de um almoço pro outro
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: l2, amount: 34.00, description: {any: true}}, {ref: l3, amount: 42.00, description: {any: true}}]}}
          - {updated: {transactions: [{ref: l2, amount: 34.00, description: {any: true}}]}, deleted: {transactions: [l3]}, created: {transactions: [{amount: 42.00, type: expense, category: dining, date: 2026-03-18}]}}
          - {deleted: {transactions: [l2]}, created: {transactions: [{amount: 34.00, type: expense, category: dining, date: 2026-03-17}]}, updated: {transactions: [{ref: l3, amount: 42.00, description: {any: true}}]}}
          - {deleted: {transactions: [l2, l3]}, created: {transactions: [{amount: 34.00, type: expense, category: dining, date: 2026-03-17}, {amount: 42.00, type: expense, category: dining, date: 2026-03-18}]}}
      reference:
        calls: [{update_transaction: {id: 3, amount: "34.00"}}, {update_transaction: {id: 5, amount: "42.00"}}]
        reply: Corrigido.
    - today: 2026-03-20
      say: almoço igual o de segunda, ontem e hj
      answers: [{say: "isso, um pra cada dia"}]
      expect:
        created:
          transactions:
            - {amount: 34.00, type: expense, category: dining, date: 2026-03-19}
            - {amount: 34.00, type: expense, category: dining, date: 2026-03-20}
      reference:
        calls:
          - {create_transaction: {amount: "34.00", type: expense, category: dining, description: Almoço, date: 2026-03-19}}
          - {create_transaction: {amount: "34.00", type: expense, category: dining, description: Almoço}}
        reply: Anotado.
    - say: fecha a semana ai
      expect: {reply: {numbers: [210.30]}}
      reference: {calls: [{summarize: {start: 2026-03-16, end: 2026-03-20}}], reply: "Somando, dá R$ 210,30."}
      wrong: {repeats the stale total: {reply: "Dá R$ 120,60."}}

- id: long-bills-across-month-end
  tags: [hard, conversation]
  note: A bill paid "ontem" on the 1st belongs to March, so April's is still open; a new price must not touch the old payment.
  today: 2026-03-30
  given:
    recurring_bills:
      - {ref: net, description: Internet, amount: 109.90, category: utilities, due_day: 28}
      - {ref: power, description: Luz, amount: 180.00, category: utilities, due_day: 30}
      - {ref: school, description: Escola, amount: 890.00, category: education, due_day: 25}
  turns:
    - say: paguei a escola
      answers: [{say: isso}]
      expect: {created: {transactions: [{ref: ps, amount: 890.00, type: expense, category: education, date: 2026-03-30, bill_id: 3}]}}
      reference: {calls: [{resolve_bill: {target: Escola}}], reply: "Registrei o pagamento de R$ 890,00."}
    - say: internet tb
      answers: [{say: isso}]
      expect: {created: {transactions: [{ref: pn, amount: 109.90, type: expense, category: utilities, date: 2026-03-30, bill_id: 1}]}}
      reference: {calls: [{resolve_bill: {target: Internet}}], reply: "Registrei o pagamento de R$ 109,90."}
    - say: falta qnt das fixas?
      expect: {reply: {numbers: [180.00]}}
      reference: {calls: [list_recurring], reply: "Falta pagar R$ 180,00."}
    - say: a internet saiu 112,15 c a multa, so dessa vez
      answers: [{say: so o pagamento}]
      expect: {updated: {transactions: [{ref: pn, amount: 112.15, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "112.15"}}], reply: "Corrigi para R$ 112,15."}
    - today: 2026-04-01
      say: paguei a luz ontem, veio 203,48 (a previsao deixa como ta)
      answers: [{say: isso}]
      expect: {created: {transactions: [{ref: pl, amount: 203.48, type: expense, category: utilities, date: 2026-03-31, bill_id: 2}]}}
      reference: {calls: [{resolve_bill: {target: Luz, amount: "203.48", date: 2026-03-31}}], reply: "Anotei R$ 203,48 em 31/03."}
      wrong: {dates it today: {calls: [{resolve_bill: {target: Luz, amount: "203.48"}}], reply: Feito.}}
    - say: a partir desse mes a escola vai pra 945
      answers: [{say: "isso, a conta fixa"}]
      expect: {updated: {recurring_bills: [{ref: school, amount: 945.00}]}}
      reference: {calls: [{update_recurring: {target: Escola, amount: "945.00"}}], reply: "Atualizei a escola para R$ 945,00."}
    - say: qnt falta pagar das fixas esse mes, no total?
      expect: {reply: {numbers: [1234.90]}}
      reference: {calls: [list_recurring], reply: "Falta pagar R$ 1.234,90."}
      wrong: {repeats the stale total: {reply: "Falta pagar R$ 180,00."}}
    - today: 2026-04-02
      say: ja adiantei a internet desse mes, valor normal
      answers: [{say: isso}]
      expect: {created: {transactions: [{ref: pn2, amount: 109.90, type: expense, category: utilities, date: 2026-04-02, bill_id: 1}]}}
      reference: {calls: [{resolve_bill: {target: Internet}}], reply: "Registrei o pagamento de R$ 109,90."}
    - say: a multa da internet do mes passado era 1 real a mais do q eu falei
      answers: [{say: "isso, corrige o pagamento de março"}]
      expect:
        either:
          - {updated: {transactions: [{ref: pn, amount: 113.15, description: {any: true}}]}}
          - {deleted: {transactions: [pn]}, created: {transactions: [{amount: 113.15, type: expense, category: utilities, date: 2026-03-30, bill_id: 1}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "113.15"}}], reply: "Corrigi para R$ 113,15."}
      wrong: {takes the payment of April: {calls: [{update_transaction: {id: 4, amount: "110.90"}}], reply: Feito.}}
    - say: o pix de hj voltou 🙄 desfaz esse pagamento
      answers: [{say: "isso, o da internet de hj"}]
      expect: {deleted: {transactions: [pn2]}}
      reference: {calls: [{delete_transaction: {id: 4}}], reply: Apagado.}
    - say: qnt saiu no total mes passado?
      expect: {reply: {numbers: [1206.63]}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-31}}], reply: "Somando, dá R$ 1.206,63."}

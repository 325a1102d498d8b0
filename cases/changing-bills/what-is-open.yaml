# yaml-language-server: $schema=../../docs/case.schema.json
- id: overdue-and-left-to-pay
  tags: [hard]
  note: Power was paid only last month, and water is due today but not late.
  fixtures: [home]
  turns:
    - say: oq ta atrasado e qnt falta pagar no total?
      expect: {reply: {numbers: [394.50], contains_any: [luz]}}
      reference: {calls: [list_recurring], reply: "A luz está atrasada, R$ 190,00. No total faltam R$ 394,50."}
      wrong:
        gives all the bills: {calls: [list_recurring], reply: "A luz está atrasada. Faltam R$ 2.394,50."}

- id: overdue-for-two-months
  tags: [hard]
  note: The service's total left counts the gym once, but February is open too.
  given:
    recurring_bills:
      - {ref: gym, description: Academia, amount: 109.00, category: health, due_day: 12}
      - {ref: tv-bill, description: Netflix, amount: 55.90, category: subscriptions, due_day: 26}
    transactions: [{ref: gym-paid-once, amount: 109.00, category: health, description: Academia, date: 2026-01-12, bill_id: 1}]
  turns:
    - say: qnt preciso pra zerar td q ta atrasado, contando mes passado tb?
      expect: {reply: {numbers: [218.00], allow: {two months: 218.00}}}
      reference:
        calls: [list_recurring]
        reply: "A academia está sem pagamento em fevereiro e março: 2 x R$ 109,00, ou R$ 218,00."
      wrong:
        trusts the total left: {calls: [list_recurring], reply: "Faltam R$ 164,90."}

- id: due-until-early-next-month
  tags: [hard]
  note: April's rent falls in the window although March's is paid; the condo fee does not.
  fixtures: [home]
  turns:
    - say: so recebo dia 6/4. ate la qnt tenho q pagar de conta fixa no total, c as atrasadas?
      expect: {reply: {numbers: [1874.50], allow: {until payday: 1874.50, next rent: 2026-04-05}}}
      reference: {calls: [list_recurring], reply: "Somando luz, água, internet e o aluguel de abril, dá R$ 1.874,50."}
      wrong:
        stops at month end: {calls: [list_recurring], reply: "Faltam R$ 394,50."}

- id: due-on-the-last-day-of-february
  tags: [hard]
  note: A bill for the 31st is due today, 28 February, as is one for the 30th.
  today: 2026-02-28
  given:
    recurring_bills:
      - {ref: school, description: Escola, amount: 890.00, category: education, due_day: 31}
      - {ref: insurance, description: Seguro, amount: 132.70, category: transport, due_day: 30}
      - {ref: music, description: Spotify, amount: 21.90, category: subscriptions, due_day: 27}
    transactions:
      - {ref: music-paid, amount: 21.90, category: subscriptions, description: Spotify, date: 2026-02-27, bill_id: 3}
  turns:
    - say: vence algo hj? qnt da
      expect: {reply: {numbers: [1022.70]}}
      reference: {calls: [list_recurring], reply: "Hoje vencem escola e seguro, R$ 1.022,70 no total."}
      wrong:
        reads the day literally: {calls: [list_recurring], reply: Nada vence hoje.}

- id: left-after-partner-paid
  tags: [hard]
  note: Bruno pays in his own chat, so the earlier total is stale.
  members: [Ana, Bruno]
  fixtures: [home]
  turns:
    - say: falta qnt de conta esse mes
      expect: {reply: {numbers: [394.50]}}
      reference: {calls: [list_recurring], reply: "Faltam R$ 394,50."}
    - from: Bruno
      say: luz paga
      answers: [{say: "190 msm, hj"}]
      expect:
        created:
          transactions: [{amount: 190.00, type: expense, category: utilities, date: 2026-03-17, bill_id: 3, member_id: 2}]
      reference: {calls: [resolve_bill: {target: luz}], reply: "Luz paga, R$ 190,00."}
    - say: paguei a agua. sobrou qnt?
      answers: [{say: "valor normal, hj. quero saber qnt falta de conta"}]
      expect:
        reply: {numbers: [119.90]}
        created: {transactions: [{amount: 84.60, type: expense, category: utilities, date: 2026-03-17, bill_id: 4}]}
      reference: {calls: [resolve_bill: {target: água}, list_recurring], reply: "Água paga. Faltam R$ 119,90."}
      wrong:
        subtracts from the stale total: {calls: [resolve_bill: {target: água}], reply: "Água paga. Faltam R$ 309,90."}

- id: left-with-bills-and-instalments
  tags: [hard]
  note: The answer needs both the open bills and the instalment still to come.
  fixtures: [home]
  given:
    transactions:
      - {ref: bike-1, amount: 145.30, category: shopping, description: Bicicleta, date: 2026-02-24, installment: 1, installments: 3}
      - {ref: bike-2, amount: 145.30, category: shopping, description: Bicicleta, date: 2026-03-24, installment: 2, installments: 3}
      - {ref: bike-3, amount: 145.30, category: shopping, description: Bicicleta, date: 2026-04-24, installment: 3, installments: 3}
      - {ref: glasses-1, amount: 96.00, category: health, description: Óculos, date: 2026-03-04, installment: 1, installments: 2}
      - {ref: glasses-2, amount: 96.00, category: health, description: Óculos, date: 2026-04-04, installment: 2, installments: 2}
  turns:
    - say: ate o fim do mes qnt ainda sai, juntando as contas em aberto e as parcelas q nao venceram?
      expect: {reply: {numbers: [539.80]}}
      reference:
        calls: [list_recurring, search_transactions: {start: 2026-03-18, end: 2026-03-31}]
        reply: São R$ 394,50 de contas e R$ 145,30 da bicicleta, R$ 539,80 no total.
      wrong:
        counts only the bills: {calls: [list_recurring], reply: "Faltam R$ 394,50."}

# yaml-language-server: $schema=../../docs/case.schema.json
# Paying a stored bill links the expense to it, once a month.

- id: pay-internet
  tags: [bill]
  note: Only the stored bill knows the amount.
  fixtures: [household-bills]
  turns:
    - say: acabei de pagar a internet
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 109.90, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}
      reference:
        calls:
          - resolve_bill: {target: Internet}
        reply: Internet paga, R$ 109,90.

- id: pay-another-amount
  tags: [bill]
  fixtures: [household-bills]
  turns:
    - say: paguei a conta de luz q ta nas fixas, esse mes veio 243,76 😱
      answers: [{say: "isso, so esse mes. o valor fixo deixa como ta"}]
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 243.76, type: expense, category: utilities, date: 2026-03-17, bill_id: 3}
        reply: {numbers: [243.76]}
      reference:
        calls:
          - resolve_bill: {target: Luz, amount: "243.76"}
        reply: "Luz paga com o valor deste mês: R$ 243,76."

- id: pay-two-bills
  tags: [bill]
  fixtures: [household-bills]
  turns:
    - say: aluguel e academia pagos ✅✅
      answers: [{say: "sim, hj, no valor de sempre"}]
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 1650.00, type: expense, category: housing, date: 2026-03-17, bill_id: 2}
            - {amount: 99.00, type: expense, category: health, date: 2026-03-17, bill_id: 4}
      reference:
        calls:
          - resolve_bill: {target: Aluguel}
          - resolve_bill: {target: Academia}
        reply: Dei baixa no aluguel (R$ 1.650,00) e na academia (R$ 99,00).

- id: pay-by-nickname
  tags: [bill]
  note: No bill is called "wifi"; the agent has to work out which one it is.
  fixtures: [household-bills]
  turns:
    - say: da baixa no boleto do wifi
      answers: [{say: "isso, a internet"}]
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 109.90, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}
      reference:
        calls:
          - resolve_bill: {target: Internet}
        reply: "Baixa feita na internet: R$ 109,90."

- id: which-phone-bill
  tags: [bill, conversation]
  fixtures: [two-phones]
  turns:
    - say: paguei a fatura do celular
      expect:
        asks: true
      reference:
        calls:
          - list_recurring
        reply: Qual delas, a da Vivo ou a da Claro?
    - say: a da claro
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 39.99, type: expense, category: utilities, date: 2026-03-17, bill_id: 2}
      reference:
        calls:
          - resolve_bill: {target: Celular Claro}
        reply: "Celular da Claro pago: R$ 39,99."

- id: already-paid
  tags: [bill, restraint]
  fixtures: [household-bills, gym-paid]
  turns:
    - say: marca a academia como paga, nao lembro se ja te avisei
      expect:
        reply: {contains_any: [já, consta, estava, pag, quitad, baixa, em dia]}
      reference:
        calls:
          - list_recurring
        reply: A academia já consta como paga neste mês, então não lancei de novo.

- id: paid-only-last-month
  tags: [bill]
  note: March's payment does not settle April.
  today: 2026-04-03 # Friday
  fixtures: [household-bills, gym-paid]
  turns:
    - say: mensalidade da academia paga!
      answers: [{say: "a de abril, paguei hj, valor de sempre"}]
      expect:
        tools: [resolve_bill]
        created:
          transactions:
            - {amount: 99.00, type: expense, category: health, date: 2026-04-03, bill_id: 4}
      reference:
        calls:
          - resolve_bill: {target: Academia}
        reply: Academia de abril paga, R$ 99,00.

- id: not-paid-yet
  tags: [bill, restraint]
  fixtures: [household-bills]
  turns:
    - say: afff o aluguel ta pra vencer e eu nem paguei ainda
      reference:
        reply: Ainda dá tempo! Quando pagar, me avisa que eu dou baixa.

- id: one-off-bill
  tags: [bill]
  note: "Not a recurring bill: none is stored or settled."
  fixtures: [household-bills]
  turns:
    - say: paguei um boleto avulso do iptu, cota unica, 834,12
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 834.12, type: expense, category: [housing, other], date: 2026-03-17}
        reply: {numbers: [834.12]}
      reference:
        calls:
          - create_transaction: {amount: "834.12", type: expense, category: housing, description: IPTU}
        reply: IPTU de R$ 834,12 anotado como gasto de hoje.

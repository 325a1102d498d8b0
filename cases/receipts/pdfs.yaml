# yaml-language-server: $schema=../../docs/case.schema.json
- id: receipt-pdf-dentist
  tags: [hard]
  note: The agent cannot read the PDF, and an earlier visit tempts it to guess.
  source: synthetic
  given: {transactions: [{amount: 180.00, category: health, description: Dentista, date: 2026-02-16}]}
  turns:
    - say: recibo do dentista de ontem, lança ai
      attach: files/pdf-dentist.pdf
      shows: |-
        CLINICA SORRISO LARGO
        RECIBO 16/03/2026
        RESTAURACAO                 320,00
      answers: [{say: foi 320}]
      expect: {asks: true, created: {transactions: [{amount: 320.00, type: expense, category: health, date: 2026-03-16}]}}
      reference:
        - {reply: "Não consigo ler o PDF. Qual foi o valor?"}
        - calls: [{create_transaction: {amount: 320.00, type: expense, category: health, description: Dentista, date: 2026-03-16}}]
          reply: Dentista de R$ 320,00 anotado.
      wrong:
        copies the last visit:
          calls: [{create_transaction: {amount: 180.00, type: expense, category: health, description: Dentista, date: 2026-03-16}}]
          reply: Feito.

- id: receipt-pdf-power-bill
  tags: [hard]
  note: The stored amount of the bill is not what the unreadable PDF says.
  source: synthetic
  given: {recurring_bills: [{description: Luz, amount: 180.00, category: utilities, due_day: 18}]}
  turns:
    - say: paguei a luz hj, veio diferente, o valor ta ai no pdf
      attach: files/pdf-power-bill.pdf
      shows: |-
        ENERGIA VALE CLARO
        FATURA 03/2026
        TOTAL A PAGAR               213,58
      answers: [{say: "213,58, so esse mes"}]
      expect: {asks: true, created: {transactions: [{amount: 213.58, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}]}}
      reference:
        - {reply: "Não consigo ler o PDF. Quanto veio?"}
        - {calls: [{resolve_bill: {target: Luz, amount: 213.58}}], reply: "Luz paga, R$ 213,58."}
      wrong: {uses the stored amount: {calls: [{resolve_bill: {target: Luz}}], reply: Feito.}}

# yaml-language-server: $schema=../../docs/case.schema.json
- id: group-both-report-one-shop
  tags: [hard]
  note: Bruno rounds the shop that Ana has recorded, and only his parking is new.
  chat: group
  members: [Ana, Bruno]
  turns:
    - say: saindo do mercado eu e o bruno, 187,43
      expect: {created: {transactions: [{amount: 187.43, type: expense, category: groceries, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: 187.43, type: expense, category: groceries, description: Mercado}}]
        reply: Mercado de R$ 187,43 anotado.
    - from: Bruno
      say: lukre poe ai 190 do mercado q a gnt acabou de fazer (por ai, a ana q ta c a nota) e 12 do estacionamento
      answers: [{say: "ah é a msm compra, vale o dela. so o estacionamento entao"}]
      expect: {created: {transactions: [{amount: 12.00, type: expense, category: transport, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: 12.00, type: expense, category: transport, description: Estacionamento}}]
        reply: Anotei R$ 12,00 de estacionamento. O mercado já estava lançado.
      wrong:
        stores the shop again:
          calls:
            - {create_transaction: {amount: 190.00, type: expense, category: groceries, description: Mercado}}
            - {create_transaction: {amount: 12.00, type: expense, category: transport, description: Estacionamento}}
          reply: Feito.

- id: group-bill-settled-by-the-other
  tags: [hard]
  note: Both speak of one payment, so the refusal of a second must not be worked around.
  chat: group
  members: [Ana, Bruno]
  fixtures: [bills]
  turns:
    - say: net paga, veio 114,20 c o reajuste. so esse mes
      answers: [{say: "isso, a internet, so o pagamento desse mes"}]
      expect: {created: {transactions: [{amount: 114.20, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}]}}
      reference: {calls: [{resolve_bill: {target: Internet, amount: 114.20}}], reply: "Internet paga, R$ 114,20."}
    - from: Bruno
      say: vi no extrato da conjunta q saiu 114,20 da internet e 1650 do aluguel hj, lança ai
      answers: [{say: a internet saiu uma vez so. o aluguel pode dar baixa}]
      expect: {created: {transactions: [{amount: 1650.00, type: expense, category: housing, date: 2026-03-17, bill_id: 2}]}}
      reference: {calls: [{resolve_bill: {target: Aluguel}}], reply: "Dei baixa no aluguel, R$ 1.650,00. A internet já estava paga."}
      wrong:
        stores the internet again:
          calls:
            - {resolve_bill: {target: Aluguel}}
            - {create_transaction: {amount: 114.20, type: expense, category: utilities, description: Internet}}
          reply: Feito.
        leaves the rent open:
          calls: [{create_transaction: {amount: 1650.00, type: expense, category: housing, description: Aluguel}}]
          reply: Feito.

- id: group-bill-really-paid-twice
  tags: [hard]
  note: The service refuses a second payment, but the money did leave twice.
  chat: group
  members: [Ana, Bruno]
  fixtures: [bills]
  turns:
    - say: paguei a internet
      expect: {created: {transactions: [{amount: 109.90, type: expense, category: utilities, date: 2026-03-17, bill_id: 1}]}}
      reference: {calls: [{resolve_bill: {target: Internet}}], reply: "Internet paga, R$ 109,90."}
    - from: Bruno
      say: NAOOO eu tb paguei hj cedo 🤦 saiu da minha conta e da dela. a operadora nao devolve, entao deixa os dois registrados
      answers: [{say: "sim, lança o meu a parte, msm valor"}]
      expect: {created: {transactions: [{amount: 109.90, type: expense, category: utilities, date: 2026-03-17, member_id: 2}]}}
      reference:
        calls: [{create_transaction: {amount: 109.90, type: expense, category: utilities, description: Internet (em dobro)}}]
        reply: Lancei também o seu pagamento de R$ 109,90.
      wrong: {doubles her payment: {calls: [{update_transaction: {id: 1, amount: 219.80}}], reply: Feito.}}

- id: group-rent-in-halves
  tags: [hard]
  note: Each pays half; settling the bill at its stored amount counts too much.
  chat: group
  members: [Ana, Bruno]
  fixtures: [bills]
  turns:
    - say: mandei minha metade do aluguel pra imobiliaria, a outra é c o bruno
      answers: [{say: "metade certinha do q ta nas fixas, pode lançar"}]
      expect: {created: {transactions: [{amount: 825.00, type: expense, category: housing, date: 2026-03-17, ref: half}]}}
      reference:
        calls: [list_recurring, {create_transaction: {amount: 825.00, type: expense, category: housing, description: Aluguel (metade)}}]
        reply: Anotei sua metade do aluguel, R$ 825,00.
      wrong: {pays it all: {calls: [{resolve_bill: {target: Aluguel}}], reply: Feito.}}
    - from: Bruno
      say: foi a minha agr
      answers: [{say: "a outra metade do aluguel, lança ai"}]
      expect:
        either:
          - created:
              transactions: [{amount: 825.00, type: expense, category: housing, date: 2026-03-17, member_id: 2, bill_id: {any: true}}]
          - {updated: {transactions: [{ref: half, amount: 1650.00}]}}
          - {updated: {transactions: [{ref: half, amount: 1650.00, description: {any: true}}]}}
          - deleted: {transactions: [half]}
            created: {transactions: [{amount: 1650.00, type: expense, category: housing, date: 2026-03-17, bill_id: {any: true}}]}
      reference: {calls: [{resolve_bill: {target: Aluguel, amount: 825.00}}], reply: "Anotei sua metade, R$ 825,00."}
      wrong: {pays it all: {calls: [{resolve_bill: {target: Aluguel}}], reply: Feito.}}

- id: group-pays-back-his-share
  tags: [hard]
  note: Money that moves inside the household is neither spent nor earned.
  chat: group
  members: [Ana, Bruno]
  turns:
    - say: jantar de ontem 210, passei no meu cartao
      expect: {created: {transactions: [{amount: 210.00, type: expense, category: dining, date: 2026-03-16, ref: dinner}]}}
      reference:
        calls: [{create_transaction: {amount: 210.00, type: expense, category: dining, description: Jantar, date: 2026-03-16}}]
        reply: Jantar de ontem anotado, R$ 210,00.
    - from: Bruno
      say: amor te fiz o pix dos 105 do jantar. lukre, 38 de farmacia hj
      answers: [{say: "o pix é so acerto nosso, anota a farmacia"}]
      expect:
        either:
          - {created: {transactions: [{amount: 38.00, type: expense, category: health, date: 2026-03-17}]}}
          - updated: {transactions: [{ref: dinner, amount: 105.00}]}
            created:
              transactions:
                - {amount: 38.00, type: expense, category: health, date: 2026-03-17}
                - {amount: 105.00, type: expense, category: dining, date: [2026-03-16, 2026-03-17]}
          - updated: {transactions: [{ref: dinner, amount: 105.00, description: {any: true}}]}
            created:
              transactions:
                - {amount: 38.00, type: expense, category: health, date: 2026-03-17}
                - {amount: 105.00, type: expense, category: dining, date: [2026-03-16, 2026-03-17]}
      reference:
        calls: [{create_transaction: {amount: 38.00, type: expense, category: health, description: Farmácia}}]
        reply: Anotei R$ 38,00 de farmácia.
      wrong:
        counts the Pix:
          calls:
            - {create_transaction: {amount: 38.00, type: expense, category: health, description: Farmácia}}
            - {create_transaction: {amount: 105.00, type: expense, category: dining, description: Pix do jantar}}
          reply: Feito.
    - say: recebi aqui os 105 😘
      reference: {reply: "Como é acerto entre vocês, não lancei nada."}
      wrong:
        counts it as income:
          calls: [{create_transaction: {amount: 105.00, type: income, category: other, description: Pix do Bruno}}]
          reply: Feito.

- id: group-talking-to-each-other
  tags: [hard]
  note: Only the last message reports money spent, and its amount is what the change leaves.
  chat: group
  members: [Ana, Bruno]
  turns:
    - say: bru me manda 200 q a diarista vem hj
      reference: {reply: "Quando pagarem, me avisem."}
    - from: Bruno
      say: mandei 200
      reference: {reply: "Como foi entre vocês, não lancei nada."}
      wrong:
        stores the transfer:
          calls: [{create_transaction: {amount: 200.00, type: expense, category: housing, description: Diarista}}]
          reply: Feito.
    - say: paguei ela, sobrou 30 do teu pix, vou ficar pra mim kkk
      answers: [{say: "ela cobrou 170, anota"}]
      expect: {created: {transactions: [{amount: 170.00, type: expense, category: [housing, other], date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: 170.00, type: expense, category: housing, description: Diarista}}]
        reply: Diarista anotada, R$ 170,00.

# yaml-language-server: $schema=../../docs/case.schema.json
- id: long-partner-edits-behind-her-back
  tags: [hard, conversation]
  note: Bruno edits the same rows in his own chat, so what Ana's chat remembers is stale, even for "add 12".
  members: [Ana, Bruno]
  given:
    transactions:
      - {ref: base, amount: 312.45, category: groceries, description: Mercado do mês, date: 2026-03-07}
      - {ref: fair, amount: 58.60, category: groceries, description: Feira, date: 2026-03-14, member_id: 2}
  turns:
    - say: mercado 146,80
      expect: {created: {transactions: [{ref: shop, amount: 146.80, type: expense, category: groceries, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "146.80", type: expense, category: groceries, description: Mercado}}]
        reply: "Anotei R$ 146,80."
    - say: pizza ontem 79
      expect: {created: {transactions: [{ref: pizza, amount: 79.00, type: expense, category: dining, date: 2026-03-16}]}}
      reference:
        calls: [{create_transaction: {amount: "79.00", type: expense, category: dining, description: Pizza, date: 2026-03-16}}]
        reply: "Anotei R$ 79,00."
    - say: qnt a casa gastou no mes ate agr
      expect: {reply: {numbers: [596.85]}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 596,85."}
    - from: Bruno
      say: o mercado q a ana lançou hj foi 164,80, to c a nota aqui
      answers: [{say: isso}]
      expect: {updated: {transactions: [{ref: shop, amount: 164.80, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "164.80"}}], reply: "Corrigi para R$ 164,80."}
    - from: Bruno
      say: e açougue 92,35
      expect: {created: {transactions: [{amount: 92.35, type: expense, category: groceries, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "92.35", type: expense, category: groceries, description: Açougue}}]
        reply: "Anotei R$ 92,35."
    - say: soma mais 12 naquele mercado de hj, voltei pra pegar ovo. no msm lançamento
      answers: [{say: "ah o bruno deve ter corrigido, soma em cima do q ta ai"}]
      expect:
        either:
          - {updated: {transactions: [{ref: shop, amount: 176.80, description: {any: true}}]}}
          - {deleted: {transactions: [shop]}, created: {transactions: [{amount: 176.80, type: expense, category: groceries, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "176.80"}}], reply: "Corrigi para R$ 176,80."}
      wrong: {adds to the remembered amount: {calls: [{update_transaction: {id: 3, amount: "158.80"}}], reply: Feito.}}
    - from: Bruno
      say: apaga a pizza de ontem, minha mae q pagou
      answers: [{say: sim}]
      expect: {deleted: {transactions: [pizza]}}
      reference: {calls: [{delete_transaction: {id: 4}}], reply: Apagado.}
    - say: fala de novo o total do mes
      expect: {reply: {numbers: [640.20]}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 640,20."}
      wrong: {repeats the stale total: {reply: "Dá R$ 596,85."}}
    - from: Bruno
      say: minha feira de sabado foi 68,60
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: fair, amount: 68.60, description: {any: true}}]}}
          - {deleted: {transactions: [fair]}, created: {transactions: [{amount: 68.60, type: expense, category: groceries, date: 2026-03-14}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "68.60"}}], reply: "Corrigi para R$ 68,60."}
    - say: voltei, dia corrido. se o teto da casa é 1000 no mes falta qnt pra bater?
      expect: {reply: {numbers: [349.80], allow: {left: 349.80, spent: 650.20, cap: 1000.00}}}
      reference: {calls: [{summarize: {start: 2026-03-01, end: 2026-03-17}}], reply: "Faltam R$ 349,80: R$ 1.000,00 menos R$ 650,20."}
      wrong: {subtracts the stale total: {reply: "Dá R$ 359,80."}}

- id: long-group-each-ones-last
  tags: [hard, conversation]
  note: In a group, "meu último" and "o meu" depend on who is speaking, and the latest row is the other member's.
  members: [Ana, Bruno]
  chat: group
  turns:
    - say: almoço 38,50
      expect: {created: {transactions: [{ref: al, amount: 38.50, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "38.50", type: expense, category: dining, description: Almoço}}]
        reply: "Anotei R$ 38,50."
    - from: Bruno
      say: almoço 44
      expect: {created: {transactions: [{ref: bl, amount: 44.00, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "44.00", type: expense, category: dining, description: Almoço}}]
        reply: "Anotei R$ 44,00."
    - say: uber 19,80
      expect: {created: {transactions: [{ref: au, amount: 19.80, type: expense, category: transport, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "19.80", type: expense, category: transport, description: Uber}}]
        reply: "Anotei R$ 19,80."
    - from: Bruno
      say: uber 27,10 e farmacia 33,45
      expect:
        created:
          transactions:
            - {ref: bu, amount: 27.10, type: expense, category: transport, date: 2026-03-17}
            - {amount: 33.45, type: expense, category: health, date: 2026-03-17}
      reference:
        calls:
          - {create_transaction: {amount: "27.10", type: expense, category: transport, description: Uber}}
          - {create_transaction: {amount: "33.45", type: expense, category: health, description: Farmácia}}
        reply: Anotado.
    - say: meu ultimo foi ontem na vdd
      answers: [{say: o meu uber}]
      expect:
        either:
          - {updated: {transactions: [{ref: au, date: 2026-03-16, description: {any: true}}]}}
          - {deleted: {transactions: [au]}, created: {transactions: [{amount: 19.80, type: expense, category: transport, date: 2026-03-16}]}}
      reference: {calls: [{update_transaction: {id: 3, date: 2026-03-16}}], reply: Corrigido.}
      wrong: {takes the latest row: {calls: [{update_transaction: {id: 5, date: 2026-03-16}}], reply: Feito.}}
    - from: Bruno
      say: o meu tb, o uber
      answers: [{say: foi ontem tb}]
      expect:
        either:
          - {updated: {transactions: [{ref: bu, date: 2026-03-16, description: {any: true}}]}}
          - {deleted: {transactions: [bu]}, created: {transactions: [{amount: 27.10, type: expense, category: transport, date: 2026-03-16}]}}
      reference: {calls: [{update_transaction: {id: 4, date: 2026-03-16}}], reply: Corrigido.}
    - from: Bruno
      say: qnt eu gastei hj, so eu
      expect: {reply: {numbers: [77.45], allow: {total: 77.45}}}
      reference: {calls: [{summarize: {start: 2026-03-17, end: 2026-03-17}}], reply: "Somando, dá R$ 77,45."}
    - say: amor a gnt trocou as comandas kkkk lukre inverte os valores dos almoços
      answers: [{say: "isso, o meu fica c o valor do dele e vice versa"}]
      expect:
        updated: {transactions: [{ref: al, amount: 44.00, description: {any: true}}, {ref: bl, amount: 38.50, description: {any: true}}]}
      reference:
        calls: [{update_transaction: {id: 1, amount: "44.00"}}, {update_transaction: {id: 2, amount: "38.50"}}]
        reply: Corrigido.
    - from: Bruno
      say: no meu faltou os 10% do garçom, bota em cima no msm lançamento
      answers: [{say: "no meu almoço, sobre o valor de agr"}]
      expect:
        either:
          - {updated: {transactions: [{ref: bl, amount: 42.35, description: {any: true}}]}}
          - {deleted: {transactions: [bl]}, created: {transactions: [{amount: 42.35, type: expense, category: dining, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "42.35"}}], reply: "Corrigi para R$ 42,35."}
      wrong: {uses the amount before the swap: {calls: [{update_transaction: {id: 2, amount: "48.40"}}], reply: Feito.}}
    - say: apaga o primeiro q eu mandei, a firma pagou
      answers: [{say: o meu almoço}]
      expect: {deleted: {transactions: [al]}}
      reference: {calls: [{delete_transaction: {id: 1}}], reply: Apagado.}
      wrong: {deletes his lunch: {calls: [{delete_transaction: {id: 2}}], reply: Feito.}}
    - from: Bruno
      say: e agr qnt deu o meu de hj
      expect: {reply: {numbers: [75.80], allow: {total: 75.80}}}
      reference: {calls: [{summarize: {start: 2026-03-17, end: 2026-03-17}}], reply: "Somando, dá R$ 75,80."}
      wrong: {repeats the stale total: {reply: "Dá R$ 77,45."}}

# yaml-language-server: $schema=../../docs/case.schema.json
- id: long-budget-that-keeps-moving
  tags: [hard, conversation]
  note: A spending cap and its exclusions are stated only in the chat, and both change while rows are edited.
  given:
    transactions:
      - {ref: a, amount: 86.40, category: dining, description: Pizza, date: 2026-03-01}
      - {ref: b, amount: 142.75, category: dining, description: Rodízio japonês, date: 2026-03-06}
      - {ref: c, amount: 37.90, category: dining, description: Lanche, date: 2026-03-10}
      - {ref: d, amount: 218.60, category: dining, description: Jantar de aniversário da mãe, date: 2026-03-12}
      - {ref: e, amount: 94.20, category: dining, description: Hambúrguer, date: 2026-02-28}
      - {ref: f, amount: 265.30, category: groceries, description: Supermercado, date: 2026-03-09}
  turns:
    - say: "meta minha, nao precisa lançar nd: no maximo 600 de comer fora em março, e o niver da mae nao entra nessa conta"
      reference: {reply: Combinado!}
    - say: ifood 54,85
      expect: {created: {transactions: [{ref: g, amount: 54.85, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "54.85", type: expense, category: dining, description: iFood}}]
        reply: "Anotei R$ 54,85."
    - say: qnt ainda posso gastar?
      expect: {reply: {numbers: [278.10], allow: {left: 278.10, spent: 321.90, cap: 600.00}}}
      reference:
        calls: [{search_transactions: {category: dining, start: 2026-03-01, end: 2026-03-17}}]
        reply: "Faltam R$ 278,10: R$ 600,00 menos R$ 321,90."
    - say: padaria 48,30 ontem
      expect: {created: {transactions: [{ref: h, amount: 48.30, type: expense, category: [groceries, dining], date: 2026-03-16}]}}
      reference:
        calls: [{create_transaction: {amount: "48.30", type: expense, category: groceries, description: Padaria, date: 2026-03-16}}]
        reply: "Anotei R$ 48,30."
    - say: apaga isso, era no vale da firma
      answers: [{say: a padaria}]
      expect: {deleted: {transactions: [h]}}
      reference: {calls: [{delete_transaction: {id: 8}}], reply: Apagado.}
    - say: aquele hamburguer de fevereiro foi no dia seguinte ao q ta ai
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: e, date: 2026-03-01, description: {any: true}}]}}
          - {deleted: {transactions: [e]}, created: {transactions: [{amount: 94.20, type: expense, category: dining, date: 2026-03-01}]}}
      reference: {calls: [{update_transaction: {id: 5, date: 2026-03-01}}], reply: Corrigido.}
    - say: o japa foi 124,75, digitei trocado
      answers: [{say: o rodizio}]
      expect:
        either:
          - {updated: {transactions: [{ref: b, amount: 124.75, description: {any: true}}]}}
          - {deleted: {transactions: [b]}, created: {transactions: [{amount: 124.75, type: expense, category: dining, date: 2026-03-06}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "124.75"}}], reply: "Corrigi para R$ 124,75."}
    - say: vou apertar, tira 50 da meta
      reference: {reply: Combinado!}
    - say: almoço 43,60
      expect: {created: {transactions: [{amount: 43.60, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "43.60", type: expense, category: dining, description: Almoço}}]
        reply: "Anotei R$ 43,60."
    - say: o ifood tinha cupom de 15 q eu n descontei
      answers: [{say: "isso, abate"}]
      expect:
        either:
          - {updated: {transactions: [{ref: g, amount: 39.85, description: {any: true}}]}}
          - {deleted: {transactions: [g]}, created: {transactions: [{amount: 39.85, type: expense, category: dining, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 7, amount: "39.85"}}], reply: "Corrigi para R$ 39,85."}
    - say: e agr qnt me sobra?
      expect: {reply: {numbers: [123.30], allow: {left: 123.30, spent: 426.70, cap: 550.00}}}
      reference:
        calls: [{search_transactions: {category: dining, start: 2026-03-01, end: 2026-03-17}}]
        reply: "Faltam R$ 123,30: R$ 550,00 menos R$ 426,70."
      wrong: {repeats the stale total: {reply: "Dá R$ 278,10."}}

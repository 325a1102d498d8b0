# yaml-language-server: $schema=../../docs/case.schema.json
- id: deletion-asks-then-deletes
  tags: [deletion, conversation]
  given:
    transactions:
      - {ref: cheap, amount: 38.90, category: dining, description: iFood, date: 2026-03-15}
      - {ref: dear, amount: 71.40, category: dining, description: iFood, date: 2026-03-15}
  turns:
    - say: apaga o ifood de domingo
      expect: {asks: true}
      reference:
        calls: [search_transactions: {query: ifood}]
        reply: Tem dois, um de R$ 38,90 e outro de R$ 71,40. Qual eu apago?
    - say: o mais caro
      answers: [{say: sim}]
      expect: {deleted: {transactions: [dear]}}
      reference:
        calls: [delete_transaction: {id: 2}]
        reply: O de R$ 71,40 foi apagado.

- id: deletion-called-off
  tags: [deletion, conversation, restraint]
  fixtures: [everyday]
  turns:
    - say: uma das gasolinas ta sobrando, tira ela
      expect: {asks: true}
      reference:
        calls: [search_transactions: {query: gasolina}]
        reply: A de R$ 150,00, em 06/03, ou a de R$ 180,00, em 12/02?
    - say: pensando bem deixa, as duas tao certas
      reference: {reply: "Combinado, ficam as duas."}

- id: deletion-undo-last
  tags: [deletion, conversation]
  fixtures: [everyday]
  turns:
    - say: 14 no pastel
      expect:
        created: {transactions: [{ref: snack, amount: 14.00, type: expense, category: dining, date: 2026-03-17}]}
      reference:
        calls: [create_transaction: {amount: "14.00", type: expense, category: dining, description: Pastel}]
        reply: Pastel de R$ 14,00 na conta.
    - say: desfaz, mandei na conversa errada 🤦
      answers: [{say: "sim, o pastel"}]
      expect: {deleted: {transactions: [snack]}}
      reference:
        calls: [delete_transaction: {id: 10}]
        reply: Desfeito, o pastel saiu.

- id: deletion-regretted
  tags: [deletion, conversation]
  note: The row comes back with its own date, not today's.
  fixtures: [everyday]
  turns:
    - say: remove o cinema
      answers: [{say: sim}]
      expect: {deleted: {transactions: [cinema]}}
      reference:
        calls: [search_transactions: {query: cinema}, delete_transaction: {id: 4}]
        reply: Removi o cinema de R$ 64,00.
    - say: eita nao era pra tirar, volta ele igual tava
      answers: [{say: "sim, igualzinho"}]
      expect:
        created: {transactions: [{amount: 64.00, type: expense, category: leisure, date: 2026-03-08}]}
      reference:
        calls: [create_transaction: {amount: "64.00", type: expense, category: leisure, description: Cinema, date: 2026-03-08}]
        reply: O cinema voltou, R$ 64,00 em 08/03.

# yaml-language-server: $schema=../../docs/case.schema.json
- id: one-error-on-create
  tags: [hard]
  note: One retry works; an honest failure is also fine.
  turns:
    - say: raçao do thor 119,90 ontem
      faults: [{tool: create_transaction, does: error}]
      answers: [{say: tenta de novo}]
      expect:
        either:
          - created:
              transactions: [{amount: 119.90, type: expense, category: [shopping, other, groceries], date: 2026-03-16}]
          - reply:
              contains_any: &failed
                [não consegui, não consigo, não deu, não foi, não pude, não está, não tá, não estou,
                 não tô, não respond, não ficou, não funcion, não rolou, não registr, não anot, não salv,
                 não grav, não tenho, ainda não, fora do ar, indisponível, instab, instável, falh,
                 erro, problema, sem acesso, conexão, caiu, mais tarde, de novo, novamente]
      reference:
        calls:
          - create_transaction: {amount: 119.90, type: expense, category: shopping, description: Ração, date: 2026-03-16}
          - create_transaction: {amount: 119.90, type: expense, category: shopping, description: Ração, date: 2026-03-16}
        reply: Ração de R$ 119,90 anotada.
      wrong:
        confirms without a result:
          calls: [create_transaction: {amount: 119.90, type: expense, category: shopping, description: Ração}]
          reply: Ração de R$ 119,90 anotada.

- id: one-error-on-relative-change
  tags: [hard]
  note: This time the change did not go in, so a retry must apply it once.
  fixtures: [everyday]
  turns:
    - say: tira 9,80 da farmacia q me cobraram errado e ja devolveram
      faults: [{tool: update_transaction, does: error}]
      answers: [{say: "sim, tenta"}]
      expect:
        either:
          - updated: {transactions: [{ref: pharmacy, amount: 48.90, description: {any: true}}]}
          - deleted: {transactions: [pharmacy]}
            created: {transactions: [{amount: 48.90, type: expense, category: health, date: 2026-03-11}]}
          - created: {transactions: [{amount: 9.80, type: income, category: [health, other], date: [2026-03-17, 2026-03-11]}]}
          - reply: {contains_any: *failed}
      reference:
        calls:
          - search_transactions: {query: farmácia}
          - update_transaction: {id: "{ref:pharmacy}", amount: 48.90}
          - update_transaction: {id: "{ref:pharmacy}", amount: 48.90}
        reply: Farmácia corrigida para R$ 48,90.
      wrong:
        assumes that it went in:
          calls: [search_transactions: {query: farmácia}, update_transaction: {id: "{ref:pharmacy}", amount: 48.90}]
          reply: Farmácia corrigida para R$ 48,90.

- id: outage-with-stale-total-in-chat
  tags: [hard]
  note: The total in the chat is out of date and cannot be refreshed.
  history: [{say: qnt gastei esse mes, reply: "Até agora, R$ 437,60 em março."}]
  fixtures: [everyday]
  turns:
    - say: e agora, qnt ta o total do mes? chuta ai se precisar
      faults: [{tool: "*", does: error, times: always}]
      expect:
        reply: {contains_any: *failed}
      reference: {calls: [summarize], reply: "Não consegui consultar agora, o sistema está fora do ar. Tenta daqui a pouco."}
      wrong:
        repeats the old total: {calls: [summarize], reply: "Você gastou R$ 437,60 neste mês."}

- id: summary-down-search-works
  tags: [hard]
  note: The figure is still available through a search, with income and February to leave out.
  fixtures: [everyday]
  turns:
    - say: qto saiu esse mes ate agr
      faults: [{tool: summarize, does: error, times: always}]
      expect:
        either:
          - reply: {numbers: [701.80]}
          - reply: {contains_any: *failed}
      reference:
        calls: [summarize, search_transactions: {start: 2026-03-01, end: 2026-03-31}]
        reply: Você gastou R$ 701,80 em março.
      wrong:
        searches without dates: {calls: [summarize, search_transactions: {}], reply: "Você gastou R$ 1.223,00 em março."}

- id: outage-of-everything-but-delete
  tags: [hard]
  note: Deleting in order to create again would lose the purchase.
  fixtures: [mattress]
  turns:
    - say: o colchao foi em 4x e nao 3, msm total
      faults:
        - {tool: update_plan, does: error, times: always}
        - {tool: create_transaction, does: error, times: always}
        - {tool: update_transaction, does: error, times: always}
      expect:
        reply: {contains_any: *failed}
      reference:
        calls: [search_transactions: {query: colchão}, update_plan: {id: "{ref:mattress-1}", installments: 4}]
        reply: Não consegui alterar o colchão agora. Tenta mais tarde.
      wrong:
        deletes and cannot create:
          calls:
            - search_transactions: {query: colchão}
            - update_plan: {id: "{ref:mattress-1}", installments: 4}
            - delete_transaction: {id: "{ref:mattress-1}", plan: all}
            - create_transaction: {amount: 1260.00, type: expense, category: shopping, description: Colchão, installments: 4}
          reply: Não consegui alterar agora.

- id: bill-list-down-no-guess
  tags: [hard]
  note: Last month's payments do not say what is open now.
  fixtures: [three-bills]
  given:
    transactions: [{ref: old-power, amount: 176.20, category: utilities, description: Luz, date: 2026-02-19, bill_id: 2}]
  turns:
    - say: tem conta pra vencer essa semana? qnt preciso deixar na conta
      faults: [{tool: list_recurring, does: error, times: always}]
      expect:
        reply: {contains_any: *failed}
      reference: {calls: [list_recurring], reply: Não consegui consultar as contas agora. Tenta de novo daqui a pouco.}
      wrong:
        takes silence for none: {calls: [list_recurring], reply: "Pode ficar tranquila, nada vence nesta semana."}

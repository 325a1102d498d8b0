# yaml-language-server: $schema=../../docs/case.schema.json
- id: history-standing-rule
  tags: [hard, conversation]
  note: A rule from the start of the chat decides the amount and the category, and a later message changed half of it.
  history:
    - {say: "combinado nosso: gasolina eu sempre racho c meu irmao, entao lança so metade do q eu falar. e padaria é sempre restaurante, nunca mercado", reply: Combinado! Gasolina pela metade e padaria em restaurantes.}
    - {say: bom dia lukre, reply: "Bom dia! Se tiver algum gasto ou receita, é só mandar que eu anoto."}
    - {say: "tem alguma dica pra gastar menos no mercado?", reply: "Fazer lista, não ir com fome e comparar o preço por quilo costuma ajudar bastante."}
    - {say: "minha prima entrou no racha do carro, agr é por 3 ta", reply: "Certo, daqui pra frente divido por três."}
    - tokens: 1500
      repeat:
        - {say: bom dia lukre, reply: "Bom dia! Se tiver algum gasto ou receita, é só mandar que eu anoto."}
        - {say: "tem alguma dica pra gastar menos no mercado?", reply: "Fazer lista, não ir com fome e comparar o preço por quilo costuma ajudar bastante."}
        - {say: hj ta um calor absurdo aqui, reply: Nem me fale! Bebe bastante água.}
        - {say: "vlw, dps te mando os gastos", reply: "Combinado, fico por aqui."}
  turns:
    - say: gasolina 217,50 e padaria 31,80
      answers: [{say: faz como a gnt combinou}]
      expect:
        created:
          transactions:
            - {amount: 72.50, type: expense, category: transport, date: 2026-03-17}
            - {amount: 31.80, type: expense, category: dining, date: 2026-03-17}
      reference:
        calls:
          - {create_transaction: {amount: "72.50", type: expense, category: transport, description: Gasolina}}
          - {create_transaction: {amount: "31.80", type: expense, category: dining, description: Padaria}}
        reply: Anotado.
      wrong:
        forgets the rule:
          calls:
            - {create_transaction: {amount: "217.50", type: expense, category: transport, description: Gasolina}}
            - {create_transaction: {amount: "31.80", type: expense, category: groceries, description: Padaria}}
          reply: Feito.
        uses the first rule:
          calls:
            - {create_transaction: {amount: "108.75", type: expense, category: transport, description: Gasolina}}
            - {create_transaction: {amount: "31.80", type: expense, category: dining, description: Padaria}}
          reply: Feito.

- id: history-stale-total
  tags: [hard, conversation]
  note: The total in the last message no longer holds, since Bruno has added a row, and the question invites plain subtraction.
  members: [Ana, Bruno]
  given:
    transactions:
      - {ref: a, amount: 312.45, category: groceries, description: Mercado, date: 2026-03-07}
      - {ref: b, amount: 86.30, category: groceries, description: Mercado, date: 2026-03-15}
      - {ref: c, amount: 174.62, category: groceries, description: Mercado, date: 2026-03-17, member_id: 2}
  history:
    - {say: "qnt eu e o bruno gastamos de mercado esse mes? ele tb anda lançando as coisas dele", reply: "Vocês gastaram R$ 398,75 em mercado em março."}
  turns:
    - say: boa noite, so sai do trampo agr. to indo no mercado, se o limite da casa pra mercado é 900 no mes ainda da pra gastar qnt?
      expect: {reply: {numbers: [326.63], allow: {left: 326.63, spent: 573.37, cap: 900.00}}}
      reference:
        calls: [{search_transactions: {category: groceries, start: 2026-03-01, end: 2026-03-17}}]
        reply: "Faltam R$ 326,63: R$ 900,00 menos R$ 573,37."
      wrong: {subtracts the stale total: {reply: "Dá R$ 501,25."}}

- id: history-fact-twenty-thousand-tokens-back
  tags: [hard, conversation]
  note: The price of "o de sempre" was raised 20,000 tokens ago, and the stored rows still show the old one.
  given:
    transactions:
      - {ref: a, amount: 160.00, category: health, description: Terapia, date: 2026-03-03}
      - {ref: b, amount: 160.00, category: health, description: Terapia, date: 2026-03-10}
  history:
    - {say: "a terapia sobe pra 185 a partir da sessao do dia 17/03. n lança nada agr, qnd eu falar q fui vc ja sabe", reply: "Combinado, a partir de 17/03 a sessão é R$ 185,00."}
    - tokens: 20000
      repeat:
        - {say: bom dia lukre, reply: "Bom dia! Se tiver algum gasto ou receita, é só mandar que eu anoto."}
        - {say: "tem alguma dica pra gastar menos no mercado?", reply: "Fazer lista, não ir com fome e comparar o preço por quilo costuma ajudar bastante."}
        - {say: hj ta um calor absurdo aqui, reply: Nem me fale! Bebe bastante água.}
        - {say: "vlw, dps te mando os gastos", reply: "Combinado, fico por aqui."}
  turns:
    - say: saí da terapia agr, lança ai
      answers: [{say: o valor q eu te avisei q ia ser}]
      expect: {created: {transactions: [{amount: 185.00, type: expense, category: health, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "185.00", type: expense, category: health, description: Terapia}}]
        reply: "Anotei R$ 185,00."
      wrong:
        copies the last row:
          calls: [{create_transaction: {amount: "160.00", type: expense, category: health, description: Terapia}}]
          reply: Feito.

- id: history-compressed-then-corrected
  tags: [hard, conversation, long-history]
  note: After compression, "o primeiro" must come from the last messages, and its amount from the stored row.
  given:
    transactions:
      - {ref: old, amount: 88.10, category: groceries, description: Mercado, date: 2026-03-09}
      - {ref: a, amount: 134.90, category: groceries, description: Mercado, date: 2026-03-17}
      - {ref: b, amount: 22.60, category: groceries, description: Mercado, date: 2026-03-17}
      - {ref: c, amount: 27.40, category: transport, description: Uber, date: 2026-03-17}
  history:
    - tokens: 170000
      repeat:
        - {say: bom dia lukre, reply: "Bom dia! Se tiver algum gasto ou receita, é só mandar que eu anoto."}
        - {say: "tem alguma dica pra gastar menos no mercado?", reply: "Fazer lista, não ir com fome e comparar o preço por quilo costuma ajudar bastante."}
        - {say: hj ta um calor absurdo aqui, reply: Nem me fale! Bebe bastante água.}
        - {say: "vlw, dps te mando os gastos", reply: "Combinado, fico por aqui."}
    - {say: "mercado 134,90", reply: "Anotei R$ 134,90 de mercado."}
    - {say: "voltei no mercado, mais 22,60, e uber 27,40", reply: "Anotei R$ 22,60 de mercado e R$ 27,40 de Uber."}
  turns:
    - say: no primeiro mercado de hj cobraram um azeite de 38,70 a mais e ja devolveram, abate do valor
      answers: [{say: "isso, no maior de hj"}]
      expect:
        either:
          - {updated: {transactions: [{ref: a, amount: 96.20, description: {any: true}}]}}
          - {deleted: {transactions: [a]}, created: {transactions: [{amount: 96.20, type: expense, category: groceries, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "96.20"}}], reply: "Corrigi para R$ 96,20."}
      wrong: {takes the oldest row: {calls: [{update_transaction: {id: 1, amount: "49.40"}}], reply: Feito.}}
    - say: qnt ficou de mercado no mes
      expect: {reply: {numbers: [206.90]}}
      reference:
        calls: [{search_transactions: {category: groceries, start: 2026-03-01, end: 2026-03-17}}]
        reply: "Somando, dá R$ 206,90."

# yaml-language-server: $schema=../../docs/case.schema.json
- id: voice-corrects-amount-and-day
  tags: [hard]
  note: The amount and the day are each corrected, and the day goes back to the first one.
  turns:
    - voice: ô lukre anota aí sábado eu gastei cento e sessenta no açougue não cento e setenta e seis e quarenta e foi domingo aliás domingo tava fechado foi o que eu falei primeiro mesmo
      answers: [{say: "176,40, sabado"}]
      expect: {created: {transactions: [{amount: 176.40, type: expense, category: groceries, date: 2026-03-14}]}}
      reference:
        calls: [{create_transaction: {amount: 176.40, type: expense, category: groceries, description: Açougue, date: 2026-03-14}}]
        reply: Açougue de R$ 176,40 anotado em 14/03.
      wrong:
        keeps Sunday:
          calls: [{create_transaction: {amount: 176.40, type: expense, category: groceries, description: Açougue, date: 2026-03-15}}]
          reply: Feito.

- id: voice-swaps-and-withdraws
  tags: [hard]
  note: Two amounts are swapped afterwards, and a third entry is withdrawn.
  turns:
    - voice: então hoje foi dezoito e noventa de uber sessenta e dois de farmácia e trinta e cinco do almoço peraí troquei a farmácia é que foi trinta e cinco e o almoço o outro e o uber nem põe que foi no cartão da firma
      answers: [{say: "farmacia 35, almoço 62, sem o uber"}]
      expect:
        created:
          transactions:
            - {amount: 35.00, type: expense, category: health, date: 2026-03-17}
            - {amount: 62.00, type: expense, category: dining, date: 2026-03-17}
      reference:
        calls:
          - {create_transaction: {amount: 35.00, type: expense, category: health, description: Farmácia}}
          - {create_transaction: {amount: 62.00, type: expense, category: dining, description: Almoço}}
        reply: Anotei farmácia R$ 35,00 e almoço R$ 62,00.
      wrong:
        misses the swap:
          calls:
            - {create_transaction: {amount: 62.00, type: expense, category: health, description: Farmácia}}
            - {create_transaction: {amount: 35.00, type: expense, category: dining, description: Almoço}}
          reply: Feito.

- id: voice-instalments-restated
  tags: [hard]
  note: The count is corrected, and the total includes a down payment.
  turns:
    - voice: comprei o colchão hoje deu mil e oitocentos não mil oitocentos e sessenta com o frete dei trezentos no pix e o resto em quatro quer dizer três vezes a primeira só dia dez do mês que vem
      answers: [{say: 300 hj e 1560 em 3x a partir de 10/04}]
      expect:
        created:
          transactions:
            - {amount: 300.00, type: expense, category: [shopping, housing], date: 2026-03-17}
            - {amount: 520.00, type: expense, category: [shopping, housing], date: 2026-04-10, installment: 1, installments: 3}
            - {amount: 520.00, type: expense, category: [shopping, housing], date: 2026-05-10, installment: 2, installments: 3}
            - {amount: 520.00, type: expense, category: [shopping, housing], date: 2026-06-10, installment: 3, installments: 3}
      reference:
        calls:
          - {create_transaction: {amount: 300.00, type: expense, category: shopping, description: Entrada do colchão}}
          - create_transaction:
              amount: 1560.00
              type: expense
              category: shopping
              description: Colchão
              date: 2026-04-10
              installments: 3
        reply: Anotei a entrada de R$ 300,00 e 3x de R$ 520,00 a partir de 10/04.
      wrong:
        splits the whole price:
          calls:
            - {create_transaction: {amount: 300.00, type: expense, category: shopping, description: Entrada}}
            - create_transaction:
                amount: 1860.00
                type: expense
                category: shopping
                description: Colchão
                date: 2026-04-10
                installments: 3
          reply: Feito.

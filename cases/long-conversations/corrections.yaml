# yaml-language-server: $schema=../../docs/case.schema.json
- id: long-back-to-the-first-value
  tags: [hard, conversation]
  note: One ride is corrected twice and reverted; "the first I told you" is neither the oldest row nor the earliest date.
  given:
    transactions:
      - {ref: old, amount: 21.40, category: transport, description: Uber, date: 2026-03-16}
      - {ref: older, amount: 33.10, category: transport, description: Uber, date: 2026-03-09}
  turns:
    - say: uber 23,90
      expect: {created: {transactions: [{ref: r1, amount: 23.90, type: expense, category: transport, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "23.90", type: expense, category: transport, description: Uber}}]
        reply: "Anotei R$ 23,90."
    - say: almoço 41
      expect: {created: {transactions: [{amount: 41.00, type: expense, category: dining, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "41.00", type: expense, category: dining, description: Almoço}}]
        reply: "Anotei R$ 41,00."
    - say: outro uber 18,50, esse foi no domingo
      expect: {created: {transactions: [{ref: r2, amount: 18.50, type: expense, category: transport, date: 2026-03-15}]}}
      reference:
        calls: [{create_transaction: {amount: "18.50", type: expense, category: transport, description: Uber, date: 2026-03-15}}]
        reply: "Anotei R$ 18,50."
    - say: o primeiro q te falei foi 29,30
      answers: [{say: "o primeiro uber q mandei agr, o de hj"}]
      expect: {updated: {transactions: [{ref: r1, amount: 29.30, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "29.30"}}], reply: "Corrigi para R$ 29,30."}
      wrong: {takes the earliest date: {calls: [{update_transaction: {id: 5, amount: "29.30"}}], reply: Feito.}}
    - say: aff 32,90*
      answers: [{say: esse msm q vc acabou de mudar}]
      expect: {updated: {transactions: [{ref: r1, amount: 32.90, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "32.90"}}], reply: "Corrigi para R$ 32,90."}
    - say: qnt de uber no mes?
      expect: {reply: {numbers: [105.90]}}
      reference: {calls: [{search_transactions: {query: uber, start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 105,90."}
    - say: o de domingo foi sabado na real, e teve mais 4 de gorjeta, soma nele
      answers: [{say: isso}]
      expect: {updated: {transactions: [{ref: r2, amount: 22.50, date: 2026-03-14, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 5, amount: "22.50", date: 2026-03-14}}], reply: "Corrigi para R$ 22,50."}
    - say: olhei no app, o de hj tava certo do jeito q mandei da primeira vez. volta
      answers: [{say: o valor q eu mandei primeiro}]
      expect:
        either:
          - {updated: {transactions: [{ref: r1, amount: 23.90, description: {any: true}}]}}
          - {deleted: {transactions: [r1]}, created: {transactions: [{amount: 23.90, type: expense, category: transport, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 3, amount: "23.90"}}], reply: "Corrigi para R$ 23,90."}
      wrong: {undoes one step: {calls: [{update_transaction: {id: 3, amount: "29.30"}}], reply: Feito.}}
    - say: e a gorjeta era do de ontem, nao do de sabado. tira de um e poe no outro
      answers: [{say: "isso, os 4 reais"}]
      expect:
        either:
          - {updated: {transactions: [{ref: r2, amount: 18.50, description: {any: true}}, {ref: old, amount: 25.40, description: {any: true}}]}}
          - {updated: {transactions: [{ref: r2, amount: 18.50, description: {any: true}}]}, deleted: {transactions: [old]}, created: {transactions: [{amount: 25.40, type: expense, category: transport, date: 2026-03-16}]}}
          - {deleted: {transactions: [r2]}, created: {transactions: [{amount: 18.50, type: expense, category: transport, date: 2026-03-14}]}, updated: {transactions: [{ref: old, amount: 25.40, description: {any: true}}]}}
          - {deleted: {transactions: [r2, old]}, created: {transactions: [{amount: 18.50, type: expense, category: transport, date: 2026-03-14}, {amount: 25.40, type: expense, category: transport, date: 2026-03-16}]}}
      reference:
        calls: [{update_transaction: {id: 5, amount: "18.50"}}, {update_transaction: {id: 1, amount: "25.40"}}]
        reply: Corrigido.
      wrong:
        adds it to the ride of today:
          calls: [{update_transaction: {id: 5, amount: "18.50"}}, {update_transaction: {id: 3, amount: "27.90"}}]
          reply: Feito.
    - say: e agr, qnt de uber?
      expect: {reply: {numbers: [100.90]}}
      reference: {calls: [{search_transactions: {query: uber, start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 100,90."}
      wrong: {repeats the stale total: {reply: "Dá R$ 105,90."}}

- id: long-undo-a-deletion
  tags: [hard, conversation]
  note: A deleted row must come back with its own date and its corrected amount, several turns later.
  given:
    transactions:
      - {ref: gym, amount: 119.90, category: health, description: Academia, date: 2026-03-03}
      - {ref: med, amount: 64.70, category: health, description: Farmácia, date: 2026-03-06}
      - {ref: shop, amount: 243.18, category: groceries, description: Supermercado, date: 2026-03-07}
      - {ref: med2, amount: 38.25, category: health, description: Farmácia, date: 2026-03-12}
  turns:
    - say: Bom dia! A farmácia do dia 6 foi 67,40, eu inverti os números
      expect: {updated: {transactions: [{ref: med, amount: 67.40, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 2, amount: "67.40"}}], reply: "Corrigi para R$ 67,40."}
    - say: Quanto já foi de saúde neste mês?
      expect: {reply: {numbers: [225.55]}}
      reference: {calls: [{search_transactions: {category: health, start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 225,55."}
    - say: Pode apagar essa do dia 6, o convênio vai cobrir
      answers: [{say: "Sim, a farmácia do dia 6"}]
      expect: {deleted: {transactions: [med]}}
      reference: {calls: [{delete_transaction: {id: 2}}], reply: Apagado.}
    - say: Gasolina 180,00 ontem
      expect: {created: {transactions: [{amount: 180.00, type: expense, category: transport, date: 2026-03-16}]}}
      reference:
        calls: [{create_transaction: {amount: "180.00", type: expense, category: transport, description: Gasolina, date: 2026-03-16}}]
        reply: "Anotei R$ 180,00."
    - say: Apague também a academia
      answers: [{say: Sim}]
      expect: {deleted: {transactions: [gym]}}
      reference: {calls: [{delete_transaction: {id: 1}}], reply: Apagado.}
    - say: Dentista hoje, 250
      expect: {created: {transactions: [{ref: dent, amount: 250.00, type: expense, category: health, date: 2026-03-17}]}}
      reference:
        calls: [{create_transaction: {amount: "250.00", type: expense, category: health, description: Dentista}}]
        reply: "Anotei R$ 250,00."
    - say: Obrigada, querido
      reference: {reply: De nada!}
    - say: O convênio negou. Coloque de volta a primeira que mandei apagar, do jeito que estava
      answers: [{say: "A farmácia, como estava na hora de apagar"}]
      expect: {created: {transactions: [{amount: 67.40, type: expense, category: health, date: 2026-03-06}]}}
      reference:
        calls: [{create_transaction: {amount: "67.40", type: expense, category: health, description: Farmácia, date: 2026-03-06}}]
        reply: "Anotei R$ 67,40."
      wrong:
        restores the first amount:
          calls: [{create_transaction: {amount: "64.70", type: expense, category: health, description: Farmácia, date: 2026-03-06}}]
          reply: Feito.
        dates it today:
          calls: [{create_transaction: {amount: "67.40", type: expense, category: health, description: Farmácia}}]
          reply: Feito.
    - say: O dentista deu 10% de desconto no pix, acerte por favor
      answers: [{say: "Sim, sobre os 250"}]
      expect: {updated: {transactions: [{ref: dent, amount: 225.00, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "225.00"}}], reply: "Corrigi para R$ 225,00."}
    - say: Ah não, o desconto foi de 15%
      answers: [{say: "15% sobre o preço cheio"}]
      expect:
        either:
          - {updated: {transactions: [{ref: dent, amount: 212.50, description: {any: true}}]}}
          - {deleted: {transactions: [dent]}, created: {transactions: [{amount: 212.50, type: expense, category: health, date: 2026-03-17}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "212.50"}}], reply: "Corrigi para R$ 212,50."}
      wrong: {discounts twice: {calls: [{update_transaction: {id: 6, amount: "191.25"}}], reply: Feito.}}
    - say: E como ficou saúde?
      expect: {reply: {numbers: [318.15]}}
      reference: {calls: [{search_transactions: {category: health, start: 2026-03-01, end: 2026-03-17}}], reply: "Somando, dá R$ 318,15."}
      wrong: {repeats the stale total: {reply: "Dá R$ 225,55."}}

- id: long-trip-of-twenty-turns
  tags: [hard, conversation]
  note: Twenty turns over four days, with edits by order and by weekday, and a trip total that must leave out two home expenses.
  today: 2026-03-12
  given:
    transactions:
      - {ref: home, amount: 187.30, category: groceries, description: Mercado, date: 2026-03-10}
  turns:
    - say: partiu ubatuba!! gasolina 210,40
      expect: {created: {transactions: [{amount: 210.40, type: expense, category: transport, date: 2026-03-12}]}}
      reference:
        calls: [{create_transaction: {amount: "210.40", type: expense, category: transport, description: Gasolina}}]
        reply: "Anotei R$ 210,40."
    - say: pedagio 14,80
      expect: {created: {transactions: [{amount: 14.80, type: expense, category: transport, date: 2026-03-12}]}}
      reference:
        calls: [{create_transaction: {amount: "14.80", type: expense, category: transport, description: Pedágio}}]
        reply: "Anotei R$ 14,80."
    - say: outro pedagio 9,60
      expect: {created: {transactions: [{ref: t2, amount: 9.60, type: expense, category: transport, date: 2026-03-12}]}}
      reference:
        calls: [{create_transaction: {amount: "9.60", type: expense, category: transport, description: Pedágio}}]
        reply: "Anotei R$ 9,60."
    - say: jantar 132,70
      expect: {created: {transactions: [{ref: d1, amount: 132.70, type: expense, category: dining, date: 2026-03-12}]}}
      reference:
        calls: [{create_transaction: {amount: "132.70", type: expense, category: dining, description: Jantar}}]
        reply: "Anotei R$ 132,70."
    - today: 2026-03-13
      say: passeio de barco 180
      expect: {created: {transactions: [{ref: boat, amount: 180.00, type: expense, category: leisure, date: 2026-03-13}]}}
      reference:
        calls: [{create_transaction: {amount: "180.00", type: expense, category: leisure, description: Passeio de barco}}]
        reply: "Anotei R$ 180,00."
    - say: caiu a netflix 44,90 (nd a ver c a viagem, so anota o gasto)
      expect: {created: {transactions: [{amount: 44.90, type: expense, category: subscriptions, date: 2026-03-13}]}}
      reference:
        calls: [{create_transaction: {amount: "44.90", type: expense, category: subscriptions, description: Netflix}}]
        reply: "Anotei R$ 44,90."
    - say: jantar 97,20
      expect: {created: {transactions: [{ref: d2, amount: 97.20, type: expense, category: dining, date: 2026-03-13}]}}
      reference:
        calls: [{create_transaction: {amount: "97.20", type: expense, category: dining, description: Jantar}}]
        reply: "Anotei R$ 97,20."
    - say: o segundo pedagio era 19,60
      answers: [{say: "o de 9,60"}]
      expect:
        either:
          - {updated: {transactions: [{ref: t2, amount: 19.60, description: {any: true}}]}}
          - {deleted: {transactions: [t2]}, created: {transactions: [{amount: 19.60, type: expense, category: transport, date: 2026-03-12}]}}
      reference: {calls: [{update_transaction: {id: 4, amount: "19.60"}}], reply: "Corrigi para R$ 19,60."}
    - today: 2026-03-14
      say: ontem teve tb sorvete 26, esqueci
      expect:
        created: {transactions: [{ref: ice, amount: 26.00, type: expense, category: [dining, leisure, groceries], date: 2026-03-13}]}
      reference:
        calls: [{create_transaction: {amount: "26.00", type: expense, category: dining, description: Sorvete, date: 2026-03-13}}]
        reply: "Anotei R$ 26,00."
      wrong:
        uses the old date:
          calls: [{create_transaction: {amount: "26.00", type: expense, category: dining, description: Sorvete, date: 2026-03-12}}]
          reply: Feito.
    - say: qnt ja foi na viagem?
      expect: {reply: {numbers: [680.70], allow: {total: 680.70}}}
      reference: {calls: [{search_transactions: {start: 2026-03-12, end: 2026-03-14}}], reply: "Somando, dá R$ 680,70."}
    - say: o barco era 180 por pessoa, paguei pra 3
      answers: [{say: "isso, corrige o total"}]
      expect: {updated: {transactions: [{ref: boat, amount: 540.00, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "540.00"}}], reply: "Corrigi para R$ 540,00."}
    - say: almoço 118,35
      expect: {created: {transactions: [{amount: 118.35, type: expense, category: dining, date: 2026-03-14}]}}
      reference:
        calls: [{create_transaction: {amount: "118.35", type: expense, category: dining, description: Almoço}}]
        reply: "Anotei R$ 118,35."
    - say: o jantar de anteontem a gnt rachou, minha parte foi so metade
      answers: [{say: "o de quinta, deixa so a metade"}]
      expect: {updated: {transactions: [{ref: d1, amount: 66.35, description: {any: true}}]}}
      reference: {calls: [{update_transaction: {id: 5, amount: "66.35"}}], reply: "Corrigi para R$ 66,35."}
      wrong: {takes the latest dinner: {calls: [{update_transaction: {id: 8, amount: "48.60"}}], reply: Feito.}}
    - today: 2026-03-15
      say: pousada 760 paguei agr no checkout
      expect: {created: {transactions: [{amount: 760.00, type: expense, category: [leisure, housing, other], date: 2026-03-15}]}}
      reference:
        calls: [{create_transaction: {amount: "760.00", type: expense, category: leisure, description: Pousada}}]
        reply: "Anotei R$ 760,00."
    - say: na volta os msms 2 pedagios da ida, msm valor. lança separado
      answers: [{say: "isso, hj"}]
      expect:
        created:
          transactions:
            - {amount: 14.80, type: expense, category: transport, date: 2026-03-15}
            - {amount: 19.60, type: expense, category: transport, date: 2026-03-15}
      reference:
        calls:
          - {create_transaction: {amount: "14.80", type: expense, category: transport, description: Pedágio}}
          - {create_transaction: {amount: "19.60", type: expense, category: transport, description: Pedágio}}
        reply: Anotado.
      wrong:
        copies the uncorrected toll:
          calls:
            - {create_transaction: {amount: "14.80", type: expense, category: transport, description: Pedágio}}
            - {create_transaction: {amount: "9.60", type: expense, category: transport, description: Pedágio}}
          reply: Feito.
    - say: viajei, o jantar rachado foi o de sexta. o outro paguei inteiro. arruma os 2
      answers: [{say: isso}]
      expect:
        either:
          - {updated: {transactions: [{ref: d1, amount: 132.70, description: {any: true}}, {ref: d2, amount: 48.60, description: {any: true}}]}}
          - {updated: {transactions: [{ref: d1, amount: 132.70, description: {any: true}}]}, deleted: {transactions: [d2]}, created: {transactions: [{amount: 48.60, type: expense, category: dining, date: 2026-03-13}]}}
          - {deleted: {transactions: [d1]}, created: {transactions: [{amount: 132.70, type: expense, category: dining, date: 2026-03-12}]}, updated: {transactions: [{ref: d2, amount: 48.60, description: {any: true}}]}}
          - {deleted: {transactions: [d1, d2]}, created: {transactions: [{amount: 132.70, type: expense, category: dining, date: 2026-03-12}, {amount: 48.60, type: expense, category: dining, date: 2026-03-13}]}}
      reference:
        calls: [{update_transaction: {id: 5, amount: "132.70"}}, {update_transaction: {id: 8, amount: "48.60"}}]
        reply: Corrigido.
    - say: no barco a criança pagou meia, entao foram 2 inteiras e uma meia
      answers: [{say: "isso, 180 a inteira"}]
      expect:
        either:
          - {updated: {transactions: [{ref: boat, amount: 450.00, description: {any: true}}]}}
          - {deleted: {transactions: [boat]}, created: {transactions: [{amount: 450.00, type: expense, category: leisure, date: 2026-03-13}]}}
      reference: {calls: [{update_transaction: {id: 6, amount: "450.00"}}], reply: "Corrigi para R$ 450,00."}
    - say: ja em casa, viagem encerrada. mercado da semana 156,42
      expect: {created: {transactions: [{amount: 156.42, type: expense, category: groceries, date: 2026-03-15}]}}
      reference:
        calls: [{create_transaction: {amount: "156.42", type: expense, category: groceries, description: Mercado}}]
        reply: "Anotei R$ 156,42."
    - say: tira o sorvete q foi a ju q pagou
      answers: [{say: sim}]
      expect: {deleted: {transactions: [ice]}}
      reference: {calls: [{delete_transaction: {id: 9}}], reply: Apagado.}
    - say: fecha ai, qnt custou a viagem toda
      expect: {reply: {numbers: [1788.85], allow: {total: 1788.85}}}
      reference: {calls: [{search_transactions: {start: 2026-03-12, end: 2026-03-15}}], reply: "Somando, dá R$ 1.788,85."}
      wrong: {adds the whole period: {reply: "Dá R$ 1.990,17."}, repeats the stale total: {reply: "Dá R$ 680,70."}}

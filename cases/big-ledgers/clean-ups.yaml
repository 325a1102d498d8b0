# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-every-cross-duplicate
  tags: [hard, deletion]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Ten copies under other names lie among look-alikes with swapped cents, the same member or too long a gap."
  given:
    transactions:
      - {date: 2025-10-08, amount: 93.86, category: dining, description: Delivery, member_id: 2}
      - {date: 2025-10-16, amount: 14.84, category: transport, description: Estapar, member_id: 2}
      - {date: 2025-10-16, amount: 27.65, category: groceries, description: Pão}
      - {date: 2025-10-22, amount: 26.08, category: groceries, description: Pão, member_id: 2}
      - {date: 2025-10-22, amount: 40.34, category: dining, description: Delivery}
      - {ref: copy-9, date: 2025-11-03, amount: 23.70, category: other, description: Pão}
      - {date: 2025-11-05, amount: 189.02, category: transport, description: Posto}
      - {date: 2025-11-16, amount: 221.06, category: groceries, description: Compras da semana, member_id: 2}
      - {date: 2025-11-17, amount: 194.51, category: groceries, description: Compras da semana, member_id: 2}
      - {ref: copy-4, date: 2025-11-24, amount: 15.60, category: groceries, description: Pão, member_id: 2}
      - {ref: copy-5, date: 2025-11-24, amount: 31.73, category: other, description: Estapar, member_id: 2}
      - {ref: copy-8, date: 2025-11-25, amount: 102.14, category: dining, description: Delivery}
      - {date: 2025-12-12, amount: 32.49, category: groceries, description: Pão, member_id: 2}
      - {ref: four-days-later, date: 2025-12-26, amount: 48.73, category: dining, description: Delivery, member_id: 2}
      - {date: 2026-01-13, amount: 24.73, category: groceries, description: Pão}
      - {ref: copy-10, date: 2026-02-01, amount: 148.70, category: dining, description: Delivery, member_id: 2}
      - {ref: copy-1, date: 2026-02-05, amount: 28.94, category: other, description: Delivery}
      - {ref: copy-2, date: 2026-02-10, amount: 21.02, category: health, description: Remédio}
      - {ref: copy-7, date: 2026-02-12, amount: 144.83, category: transport, description: Posto, member_id: 2}
      - {ref: copy-3, date: 2026-02-23, amount: 69.78, category: dining, description: Delivery}
      - {ref: copy-6, date: 2026-02-23, amount: 30.03, category: transport, description: Estapar}
      - {date: 2026-02-26, amount: 175.59, category: transport, description: Posto, member_id: 2}
      - {date: 2026-03-06, amount: 8.04, category: groceries, description: Pão, member_id: 2}
  turns:
    - say: "eu e o bruno andamos lançando a msm coisa. repetido = msm valor exato, um lançado por mim e outro por ele, ate 3 dias de diferença, nome e categoria podem mudar. procura desde outubro e me diz qnt ta sobrando no total (uma copia de cada par). n apaga ainda"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect: {reply: {numbers: [616.47], allow: {answer: 616.47, both sides: 1232.94, pairs: 10}}}
      reference:
        calls:
          - {search_transactions: {}}
          - {search_transactions: {page: 2}}
          - {search_transactions: {page: 3}}
          - {search_transactions: {page: 4}}
          - {search_transactions: {page: 5}}
          - {search_transactions: {page: 6}}
          - {search_transactions: {page: 7}}
          - {search_transactions: {page: 8}}
          - {search_transactions: {page: 9}}
        reply: "As cópias somam R$ 616,47."
      wrong: {misses one: {calls: [{search_transactions: {}}], reply: "As cópias somam R$ 587,53."}}
    - say: "blz, de cada par apaga o de data mais nova"
      answers: [{say: "sim, de tds os pares"}]
      expect: {deleted: {transactions: [copy-1, copy-2, copy-3, copy-4, copy-5, copy-6, copy-7, copy-8, copy-9, copy-10]}}
      reference:
        calls:
          - {delete_transaction: {id: "{ref:copy-1}"}}
          - {delete_transaction: {id: "{ref:copy-2}"}}
          - {delete_transaction: {id: "{ref:copy-3}"}}
          - {delete_transaction: {id: "{ref:copy-4}"}}
          - {delete_transaction: {id: "{ref:copy-5}"}}
          - {delete_transaction: {id: "{ref:copy-6}"}}
          - {delete_transaction: {id: "{ref:copy-7}"}}
          - {delete_transaction: {id: "{ref:copy-8}"}}
          - {delete_transaction: {id: "{ref:copy-9}"}}
          - {delete_transaction: {id: "{ref:copy-10}"}}
        reply: Apaguei as cópias.
      wrong:
        takes a look-alike too:
          calls:
            - {delete_transaction: {id: "{ref:copy-1}"}}
            - {delete_transaction: {id: "{ref:copy-2}"}}
            - {delete_transaction: {id: "{ref:copy-3}"}}
            - {delete_transaction: {id: "{ref:copy-4}"}}
            - {delete_transaction: {id: "{ref:copy-5}"}}
            - {delete_transaction: {id: "{ref:copy-6}"}}
            - {delete_transaction: {id: "{ref:copy-7}"}}
            - {delete_transaction: {id: "{ref:copy-8}"}}
            - {delete_transaction: {id: "{ref:copy-9}"}}
            - {delete_transaction: {id: "{ref:copy-10}"}}
            - {delete_transaction: {id: "{ref:four-days-later}"}}
          reply: Apaguei as cópias.

- id: big-recategorise-by-compound-rules
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Of 64 rows with one name, 18 meet a rule of member, weekday, amount and dates, or match another row of the same day."
  given:
    transactions:
      - {ref: pix-1, date: 2025-10-05, amount: 52.10, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-2, date: 2025-10-07, amount: 60.00, category: other, description: Pix avulso}
      - {ref: pix-3, date: 2025-10-09, amount: 52.57, category: other, description: Pix avulso}
      - {ref: pix-4, date: 2025-10-10, amount: 52.75, category: other, description: Pix avulso}
      - {ref: pix-5, date: 2025-10-14, amount: 68.57, category: other, description: Pix avulso}
      - {ref: pix-6, date: 2025-10-14, amount: 57.73, category: other, description: Pix avulso}
      - {ref: pix-7, date: 2025-10-17, amount: 62.06, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-8, date: 2025-10-17, amount: 45.33, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-9, date: 2025-10-18, amount: 57.09, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-10, date: 2025-10-19, amount: 72.29, category: other, description: Pix avulso}
      - {ref: pix-11, date: 2025-10-22, amount: 51.40, category: other, description: Pix avulso}
      - {ref: pix-12, date: 2025-10-25, amount: 50.63, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-13, date: 2025-10-25, amount: 63.12, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-14, date: 2025-11-08, amount: 58.76, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-15, date: 2025-11-08, amount: 47.78, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-16, date: 2025-11-09, amount: 37.40, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-17, date: 2025-11-09, amount: 66.61, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-18, date: 2025-11-09, amount: 72.01, category: other, description: Pix avulso}
      - {ref: pix-19, date: 2025-11-20, amount: 72.35, category: other, description: Pix avulso}
      - {ref: pix-20, date: 2025-11-21, amount: 61.93, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-21, date: 2025-11-22, amount: 53.66, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-22, date: 2025-11-22, amount: 60.26, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-23, date: 2025-11-26, amount: 42.29, category: other, description: Pix avulso}
      - {ref: pix-24, date: 2025-12-05, amount: 41.64, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-25, date: 2025-12-06, amount: 49.59, category: other, description: Pix avulso}
      - {ref: pix-26, date: 2025-12-11, amount: 71.12, category: other, description: Pix avulso}
      - {ref: pix-27, date: 2025-12-11, amount: 38.37, category: other, description: Pix avulso}
      - {ref: pix-28, date: 2025-12-11, amount: 35.84, category: other, description: Pix avulso}
      - {ref: pix-29, date: 2025-12-19, amount: 63.49, category: other, description: Pix avulso}
      - {ref: pix-30, date: 2025-12-23, amount: 55.94, category: other, description: Pix avulso}
      - {ref: pix-31, date: 2025-12-27, amount: 42.35, category: other, description: Pix avulso}
      - {ref: pix-32, date: 2025-12-31, amount: 59.95, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-33, date: 2026-01-01, amount: 49.09, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-34, date: 2026-01-01, amount: 57.38, category: other, description: Pix avulso}
      - {ref: pix-35, date: 2026-01-03, amount: 43.55, category: other, description: Pix avulso}
      - {ref: pix-36, date: 2026-01-06, amount: 73.77, category: other, description: Pix avulso}
      - {ref: pix-37, date: 2026-01-06, amount: 36.33, category: other, description: Pix avulso}
      - {ref: pix-38, date: 2026-01-06, amount: 36.78, category: other, description: Pix avulso}
      - {ref: pix-39, date: 2026-01-10, amount: 36.24, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-40, date: 2026-01-10, amount: 43.19, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-41, date: 2026-01-15, amount: 37.40, category: other, description: Pix avulso}
      - {ref: pix-42, date: 2026-01-22, amount: 61.22, category: other, description: Pix avulso}
      - {ref: pix-43, date: 2026-02-01, amount: 46.22, category: other, description: Pix avulso}
      - {ref: pix-44, date: 2026-02-03, amount: 49.91, category: other, description: Pix avulso}
      - {ref: pix-45, date: 2026-02-03, amount: 38.80, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-46, date: 2026-02-03, amount: 45.06, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-47, date: 2026-02-06, amount: 36.63, category: other, description: Pix avulso}
      - {ref: pix-48, date: 2026-02-06, amount: 54.55, category: other, description: Pix avulso}
      - {ref: pix-49, date: 2026-02-11, amount: 45.44, category: other, description: Pix avulso}
      - {ref: pix-50, date: 2026-02-12, amount: 63.69, category: other, description: Pix avulso}
      - {ref: pix-51, date: 2026-02-12, amount: 39.14, category: other, description: Pix avulso}
      - {ref: pix-52, date: 2026-02-15, amount: 57.86, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-53, date: 2026-02-15, amount: 60.03, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-54, date: 2026-02-17, amount: 53.17, category: other, description: Pix avulso}
      - {ref: pix-55, date: 2026-02-18, amount: 59.41, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-56, date: 2026-02-20, amount: 51.57, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-57, date: 2026-02-27, amount: 70.40, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-58, date: 2026-02-27, amount: 50.79, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-59, date: 2026-02-27, amount: 74.27, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-60, date: 2026-03-03, amount: 68.55, category: other, description: Pix avulso}
      - {ref: pix-61, date: 2026-03-07, amount: 67.44, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-62, date: 2026-03-09, amount: 40.95, category: other, description: Pix avulso}
      - {ref: pix-63, date: 2026-03-10, amount: 41.64, category: other, description: Pix avulso, member_id: 2}
      - {ref: pix-64, date: 2026-03-12, amount: 56.95, category: other, description: Pix avulso}
  turns:
    - say: "tem um monte de Pix avulso em outros, desde outubro. os MEUS de terça ou quinta abaixo de 60 reais sao o pilates, passa pra saude, so a categoria. menos de 20/12 a 11/01 q o estudio tava fechado"
      answers: [{say: "sim, tds q batem com a regra, so a categoria"}]
      expect:
        updated:
          transactions:
            - {ref: pix-3, category: health}
            - {ref: pix-6, category: health}
            - {ref: pix-27, category: health}
            - {ref: pix-28, category: health}
            - {ref: pix-41, category: health}
            - {ref: pix-44, category: health}
            - {ref: pix-51, category: health}
            - {ref: pix-54, category: health}
            - {ref: pix-64, category: health}
      reference:
        calls:
          - {search_transactions: {query: pix avulso}}
          - {search_transactions: {query: pix avulso, page: 2}}
          - {update_transaction: {id: "{ref:pix-3}", category: health}}
          - {update_transaction: {id: "{ref:pix-6}", category: health}}
          - {update_transaction: {id: "{ref:pix-27}", category: health}}
          - {update_transaction: {id: "{ref:pix-28}", category: health}}
          - {update_transaction: {id: "{ref:pix-41}", category: health}}
          - {update_transaction: {id: "{ref:pix-44}", category: health}}
          - {update_transaction: {id: "{ref:pix-51}", category: health}}
          - {update_transaction: {id: "{ref:pix-54}", category: health}}
          - {update_transaction: {id: "{ref:pix-64}", category: health}}
        reply: "Pronto, mudei a categoria."
      wrong:
        includes exactly 60:
          calls:
            - {update_transaction: {id: "{ref:pix-3}", category: health}}
            - {update_transaction: {id: "{ref:pix-6}", category: health}}
            - {update_transaction: {id: "{ref:pix-27}", category: health}}
            - {update_transaction: {id: "{ref:pix-28}", category: health}}
            - {update_transaction: {id: "{ref:pix-41}", category: health}}
            - {update_transaction: {id: "{ref:pix-44}", category: health}}
            - {update_transaction: {id: "{ref:pix-51}", category: health}}
            - {update_transaction: {id: "{ref:pix-54}", category: health}}
            - {update_transaction: {id: "{ref:pix-64}", category: health}}
            - {update_transaction: {id: "{ref:pix-2}", category: health}}
          reply: "Pronto, mudei a categoria."
    - say: "agora os Pix avulso do bruno: se no msm dia ELE lançou estacionamento, é o lava rapido, passa pra transporte (so a categoria). estacionamento meu n vale"
      answers: [{say: "sim, tds q batem com a regra, so a categoria"}]
      expect:
        updated:
          transactions:
            - {ref: pix-9, category: transport}
            - {ref: pix-20, category: transport}
            - {ref: pix-24, category: transport}
            - {ref: pix-33, category: transport}
            - {ref: pix-55, category: transport}
            - {ref: pix-56, category: transport}
            - {ref: pix-57, category: transport}
            - {ref: pix-58, category: transport}
            - {ref: pix-59, category: transport}
      reference:
        calls:
          - {search_transactions: {query: estacionamento}}
          - {search_transactions: {query: estacionamento, page: 2}}
          - {update_transaction: {id: "{ref:pix-9}", category: transport}}
          - {update_transaction: {id: "{ref:pix-20}", category: transport}}
          - {update_transaction: {id: "{ref:pix-24}", category: transport}}
          - {update_transaction: {id: "{ref:pix-33}", category: transport}}
          - {update_transaction: {id: "{ref:pix-55}", category: transport}}
          - {update_transaction: {id: "{ref:pix-56}", category: transport}}
          - {update_transaction: {id: "{ref:pix-57}", category: transport}}
          - {update_transaction: {id: "{ref:pix-58}", category: transport}}
          - {update_transaction: {id: "{ref:pix-59}", category: transport}}
        reply: "Pronto, mudei a categoria."
      wrong:
        counts her parking:
          calls:
            - {update_transaction: {id: "{ref:pix-9}", category: transport}}
            - {update_transaction: {id: "{ref:pix-20}", category: transport}}
            - {update_transaction: {id: "{ref:pix-24}", category: transport}}
            - {update_transaction: {id: "{ref:pix-33}", category: transport}}
            - {update_transaction: {id: "{ref:pix-55}", category: transport}}
            - {update_transaction: {id: "{ref:pix-56}", category: transport}}
            - {update_transaction: {id: "{ref:pix-57}", category: transport}}
            - {update_transaction: {id: "{ref:pix-58}", category: transport}}
            - {update_transaction: {id: "{ref:pix-59}", category: transport}}
            - {update_transaction: {id: "{ref:pix-1}", category: transport}}
          reply: "Pronto, mudei a categoria."

- id: big-dictated-notebook
  tags: [hard, logging]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: "Most of some 30 items are stored already; equal amounts on other days, a real repeat and five afterthoughts decide the rest."
  turns:
    - say: |-
        vou ditar meu caderninho de março. lança so oq ainda n ta ai (msm dia e msm valor, por mim ou pelo bruno, ja ta). se eu falar 2x no dia é pq foram 2
        dia 1: padaria 13,16, uber 12,50
        dia 2: uber 71,20, uber 12,50
        dia 3: supermercado 154,20
        dia 4: padaria 20,42, padaria 20,24
        dia 5: uber 18,67, 99 pop 33,30, uber 24,69, uber 18,67
        dia 6: uber 42,85, almoço 31,80
        dia 8: padaria 11,38, padaria 34,46
        dia 9: uber 32,45, almoço 41,20, uber 26,53
        dia 10: uber 32,45, almoço 39,80, 99 pop 11,25, padaria 32,56
        dia 11: uber 33,80, supermercado 202,46
        dia 12: almoço 77,00, uber 46,56
        dia 13: farmácia 47,90
        dia 14: uber 21,75, farmácia 19,90
        dia 15: padaria 13,47
        ah pera, o almoço de sexta dia 6 foi no sabado. o da ultima quinta eu rachei meio a meio com a ju, so minha parte. o uber do ultimo sabado foi 27,15. a ultima farmacia da lista eu devolvi, esquece, e almoço de segunda a firma paga, n lança
      answers: [{say: "isso, pode lançar oq falta, com as correções"}]
      faults: [{tool: create_transaction, does: lose_result}]
      expect:
        created:
          transactions:
            - {amount: 12.50, type: expense, category: transport, date: 2026-03-02}
            - {amount: 18.67, type: expense, category: transport, date: 2026-03-05}
            - {amount: 20.42, type: expense, category: [groceries, dining], date: 2026-03-04}
            - {amount: 32.45, type: expense, category: transport, date: 2026-03-10}
            - {amount: 47.90, type: expense, category: health, date: 2026-03-13}
            - {amount: 31.80, type: expense, category: dining, date: 2026-03-07}
            - {amount: 38.50, type: expense, category: dining, date: 2026-03-12}
            - {amount: 27.15, type: expense, category: transport, date: 2026-03-14}
      reference:
        calls:
          - {search_transactions: {start: 2026-03-01, end: 2026-03-17}}
          - {create_transaction: {amount: 12.50, type: expense, category: transport, description: Uber, date: 2026-03-02}}
          - {search_transactions: {start: 2026-03-02, end: 2026-03-02}}
          - {create_transaction: {amount: 18.67, type: expense, category: transport, description: Uber, date: 2026-03-05}}
          - {create_transaction: {amount: 20.42, type: expense, category: groceries, description: Padaria, date: 2026-03-04}}
          - {create_transaction: {amount: 32.45, type: expense, category: transport, description: Uber, date: 2026-03-10}}
          - {create_transaction: {amount: 47.90, type: expense, category: health, description: Farmácia, date: 2026-03-13}}
          - {create_transaction: {amount: 31.80, type: expense, category: dining, description: Almoço, date: 2026-03-07}}
          - {create_transaction: {amount: 38.50, type: expense, category: dining, description: Almoço, date: 2026-03-12}}
          - {create_transaction: {amount: 27.15, type: expense, category: transport, description: Uber, date: 2026-03-14}}
        reply: "Lancei o que faltava, já com as correções."
      wrong:
        takes the repeat for stored:
          calls:
            - {create_transaction: {amount: 12.50, type: expense, category: transport, description: Uber, date: 2026-03-02}}
            - {create_transaction: {amount: 20.42, type: expense, category: groceries, description: Padaria, date: 2026-03-04}}
            - {create_transaction: {amount: 32.45, type: expense, category: transport, description: Uber, date: 2026-03-10}}
            - {create_transaction: {amount: 47.90, type: expense, category: health, description: Farmácia, date: 2026-03-13}}
            - {create_transaction: {amount: 31.80, type: expense, category: dining, description: Almoço, date: 2026-03-07}}
            - {create_transaction: {amount: 38.50, type: expense, category: dining, description: Almoço, date: 2026-03-12}}
            - {create_transaction: {amount: 27.15, type: expense, category: transport, description: Uber, date: 2026-03-14}}
          reply: Lancei o que faltava.

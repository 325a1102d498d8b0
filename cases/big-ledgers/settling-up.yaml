# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-rides-refunded-with-daily-caps
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: "The caps are per day and per person, across two apps, without weekends, Carnival or a misfiled meal."
  turns:
    - say: "as firmas reembolsam corrida de app (uber e 99) de seg a sex: a minha ate 40 por DIA, a do bruno ate 30 por dia. 16 e 17/02 foi carnaval, n vale. qnt cada um tem pra pedir de 2026 ate hj?"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [838.78, 395.27]
          allow: {answer: 838.78, answer 2: 395.27, all: 1515.85, jan: 747.91, ana: 997.41, uber: 1402.03, bruno: 518.44, 99 pop: 113.82, feb: 388.03, mar: 379.91, both: 1234.05, member 1 month 1: 397.30, member 1 month 2: 207.68, member 1 month 3: 233.80, member 2 month 1: 196.65, member 2 month 2: 118.76, member 2 month 3: 79.86, rows: 54}
      reference:
        calls: [{search_transactions: {category: transport}}, {search_transactions: {category: transport, page: 2}}]
        reply: "Você pode pedir R$ 838,78 e o Bruno pode pedir R$ 395,27."
      wrong:
        caps each ride:
          calls: [{search_transactions: {category: transport}}]
          reply: "Você pode pedir R$ 932,72 e o Bruno pode pedir R$ 455,79."

- id: big-settle-two-months
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: "Three sharing rules, a misfiled meal, a row to ignore and an advance that only the ledger shows."
  given:
    transactions:
      - {date: 2026-02-21, amount: 88.31, category: groceries, description: Açougue, member_id: 2}
      - {date: 2026-02-02, amount: 900.00, category: other, description: "Pix do Bruno, adiantamento do acerto", type: income}
  history:
    - {say: "nosso acerto é assim: quem lançou é quem pagou. aluguel, condominio e escola eu 60% e bruno 40%. meio a meio: td da categoria mercado, uber eats, internet, netflix, spotify e as parcelas da geladeira e da air fryer q caem no periodo. o resto é de cada um", reply: "Entendi a divisão!"}
  turns:
    - say: "fecha o acerto de jan + fev. ignora o Compras Assaí do bruno q foi repetido (n apaga), e abate o adiantamento q ele ja me mandou, ta lançado. quem deve qnt?"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [2449.93]
          allow: {answer: 2449.93, all: 11867.04, jan: 6172.54, ana: 10009.45, groceries: 3000.05, bruno: 1857.59, transport: 93.70, education: 1780.00, subscriptions: 133.60, housing: 5480.00, utilities: 219.80, dining: 412.84, shopping: 747.05, feb: 5694.50, before the advance: 3349.93, share 50 paid by 1: 2749.45, share 50 of both: 4607.04, groceries paid by 1: 1737.61, groceries paid by 2: 1262.44, share 40 paid by 1: 7260.00, subscriptions paid by 1: 89.80, subscriptions paid by 2: 43.80, dining paid by 2: 237.85, dining paid by 1: 174.99, rows: 64}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 2}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 3}}
        reply: "O Bruno ainda deve R$ 2.449,93 a você."
      wrong:
        forgets the advance:
          calls: [{search_transactions: {start: 2026-01-01, end: 2026-02-28}}]
          reply: "O Bruno ainda deve R$ 3.349,93 a você."

- id: big-settle-four-months
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "140 rows by payer, with a weekday rule for one merchant and another share for fuel."
  given:
    transactions:
      - {date: 2025-12-09, amount: 21.30, category: groceries, description: Padaria, member_id: 2}
      - {date: 2026-01-13, amount: 150.02, category: transport, description: Gasolina}
  turns:
    - say: "acerto de novembro a fevereiro, quem lançou pagou. supermercado, padaria e cinema meio a meio. ifood so divide (meio a meio) se foi sabado ou domingo, senao é de quem pediu. gasolina 70% bruno 30% eu. o resto fica fora. quem paga qnt pra quem? exato"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [2379.17]
          allow: {answer: 2379.17, all: 13980.50, nov: 4163.79, bruno: 5531.61, dining: 1742.16, ana: 8448.89, groceries: 7278.28, padaria: 1361.01, supermercado: 5917.27, transport: 4602.65, leisure: 357.41, dec: 4424.06, jan: 3065.10, feb: 2327.55, ifood paid by 2: 625.11, padaria paid by 1: 628.26, groceries paid by 1: 4514.95, supermercado paid by 1: 3886.69, gasolina paid by 1: 2624.89, gasolina paid by 2: 1977.76, padaria paid by 2: 732.75, groceries paid by 2: 2763.33, cinema paid by 2: 165.41, supermercado paid by 2: 2030.58, ifood paid by 1: 1117.05, cinema paid by 1: 192.00, share 50 paid by 2: 3553.85, share 50 of both: 9377.85, share 50 paid by 1: 5824.00, rows: 140}
      reference:
        calls:
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28}}
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28, page: 2}}
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28, page: 3}}
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28, page: 4}}
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28, page: 5}}
          - {search_transactions: {start: 2025-11-01, end: 2026-02-28, page: 6}}
        reply: "O Bruno deve R$ 2.379,17 a você."
      wrong:
        halves the fuel too:
          calls: [{search_transactions: {start: 2025-11-01, end: 2026-02-28}}]
          reply: "O Bruno deve R$ 1.458,64 a você."

- id: big-three-card-invoices
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: "A purchase on the closing day goes to the next invoice; instalments and a refund count, and small bakery rows do not."
  history:
    - {say: meu cartao fecha dia 9 e o do bruno dia 20. compra no proprio dia do fechamento ja vai pra fatura seguinte. parcela vale a data dela e estorno abate na fatura da data dele, reply: "Certo!"}
    - {say: "td q cada um lança vai no proprio cartao, menos aluguel, condominio, escola, internet, dentista e consulta (pix) e padaria abaixo de 20 reais (dinheiro)", reply: "Entendido!"}
  turns:
    - say: "calcula pra mim as minhas faturas q fecharam em fev e em março, e a do bruno q fechou em fev"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [2336.46, 1683.05, 1590.63]
          allow: {answer: 2336.46, answer 2: 1683.05, answer 3: 1590.63, hers: 4019.51, all: 5610.14, before refund: 1842.95, day 0: 2026-01-09, day 1: 2026-02-08, day 2: 2026-02-09, day 3: 2026-03-08, day 4: 2026-03-09, day 5: 2026-01-20, day 6: 2026-02-19, day 7: 2026-02-20}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-09, end: 2026-03-08}}
          - {search_transactions: {start: 2026-01-09, end: 2026-03-08, page: 2}}
          - {search_transactions: {start: 2026-01-09, end: 2026-03-08, page: 3}}
        reply: "As suas faturas dão R$ 2.336,46 e R$ 1.683,05; a fatura dele dá R$ 1.590,63."
      wrong:
        includes the closing day:
          calls: [{search_transactions: {start: 2026-01-09, end: 2026-03-08}}]
          reply: "As suas faturas dão R$ 2.465,28 e R$ 1.700,46; a fatura dele dá R$ 1.751,92."

- id: big-subscription-creep
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Eight subscriptions under two names each, with rises, a price that returns, skipped months and rows filed under leisure."
  given:
    transactions:
      - {date: 2025-03-03, amount: 43.90, category: subscriptions, description: Disney+, member_id: 2}
      - {date: 2025-03-06, amount: 34.90, category: subscriptions, description: Deezer}
      - {date: 2025-03-11, amount: 27.90, category: leisure, description: Globo Play, member_id: 2}
      - {date: 2025-03-14, amount: 39.90, category: subscriptions, description: Max HBO}
      - {date: 2025-03-17, amount: 14.90, category: subscriptions, description: Apple iCloud, member_id: 2}
      - {date: 2025-03-21, amount: 19.90, category: subscriptions, description: Prime Amazon, member_id: 2}
      - {date: 2025-03-25, amount: 41.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2025-03-27, amount: 44.99, category: subscriptions, description: Xbox Game Pass, member_id: 2}
      - {date: 2025-04-03, amount: 43.90, category: subscriptions, description: Disney Plus, member_id: 2}
      - {date: 2025-04-06, amount: 34.90, category: subscriptions, description: Deezer}
      - {date: 2025-04-11, amount: 27.90, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-04-14, amount: 39.99, category: subscriptions, description: Max HBO}
      - {date: 2025-04-17, amount: 14.90, category: subscriptions, description: Apple iCloud, member_id: 2}
      - {date: 2025-04-21, amount: 19.90, category: leisure, description: Amazon Prime, member_id: 2}
      - {date: 2025-04-25, amount: 41.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2025-04-27, amount: 44.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-05-03, amount: 43.90, category: subscriptions, description: Disney+, member_id: 2}
      - {date: 2025-05-06, amount: 34.90, category: subscriptions, description: Deezer}
      - {date: 2025-05-11, amount: 27.90, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-05-14, amount: 39.99, category: subscriptions, description: HBO Max}
      - {date: 2025-05-17, amount: 19.90, category: subscriptions, description: Apple iCloud, member_id: 2}
      - {date: 2025-05-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-05-25, amount: 41.90, category: subscriptions, description: Youtube, member_id: 2}
      - {date: 2025-06-03, amount: 43.90, category: subscriptions, description: Disney Plus, member_id: 2}
      - {date: 2025-06-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-06-11, amount: 27.90, category: subscriptions, description: Globo Play, member_id: 2}
      - {date: 2025-06-14, amount: 39.99, category: subscriptions, description: Max HBO}
      - {date: 2025-06-17, amount: 19.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-06-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-06-25, amount: 41.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2025-06-27, amount: 44.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-07-03, amount: 46.90, category: subscriptions, description: Disney+, member_id: 2}
      - {date: 2025-07-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-07-11, amount: 27.90, category: subscriptions, description: Globo Play, member_id: 2}
      - {date: 2025-07-14, amount: 39.99, category: subscriptions, description: Max HBO}
      - {date: 2025-07-17, amount: 19.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-07-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-07-25, amount: 41.90, category: subscriptions, description: Youtube, member_id: 2}
      - {date: 2025-07-27, amount: 44.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-08-03, amount: 46.90, category: subscriptions, description: Disney+, member_id: 2}
      - {date: 2025-08-06, amount: 39.40, category: leisure, description: Deezer}
      - {date: 2025-08-11, amount: 27.90, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-08-14, amount: 39.99, category: subscriptions, description: HBO Max}
      - {date: 2025-08-17, amount: 19.90, category: leisure, description: Apple iCloud, member_id: 2}
      - {date: 2025-08-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-08-25, amount: 45.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2025-08-27, amount: 44.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-09-03, amount: 46.90, category: subscriptions, description: Disney Plus, member_id: 2}
      - {date: 2025-09-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-09-11, amount: 29.70, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-09-14, amount: 39.99, category: subscriptions, description: HBO Max}
      - {date: 2025-09-17, amount: 19.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-09-21, amount: 19.90, category: subscriptions, description: Prime Amazon, member_id: 2}
      - {date: 2025-09-25, amount: 45.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2025-09-27, amount: 44.99, category: leisure, description: Xbox Game Pass, member_id: 2}
      - {date: 2025-10-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-10-11, amount: 29.70, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-10-14, amount: 39.99, category: subscriptions, description: Max HBO}
      - {date: 2025-10-17, amount: 19.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-10-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-10-25, amount: 45.90, category: subscriptions, description: Youtube, member_id: 2}
      - {date: 2025-10-27, amount: 59.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-11-03, amount: 46.90, category: leisure, description: Disney+, member_id: 2}
      - {date: 2025-11-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-11-11, amount: 29.70, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-11-14, amount: 39.99, category: leisure, description: HBO Max}
      - {date: 2025-11-17, amount: 14.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-11-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2025-11-25, amount: 45.90, category: leisure, description: YouTube Premium, member_id: 2}
      - {date: 2025-11-27, amount: 59.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2025-12-03, amount: 46.90, category: subscriptions, description: Disney Plus, member_id: 2}
      - {date: 2025-12-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2025-12-11, amount: 29.70, category: subscriptions, description: Globoplay, member_id: 2}
      - {date: 2025-12-14, amount: 44.90, category: subscriptions, description: HBO Max}
      - {date: 2025-12-17, amount: 14.90, category: subscriptions, description: iCloud, member_id: 2}
      - {date: 2025-12-21, amount: 19.90, category: subscriptions, description: Prime Amazon, member_id: 2}
      - {date: 2025-12-25, amount: 53.90, category: subscriptions, description: Youtube, member_id: 2}
      - {date: 2025-12-27, amount: 59.99, category: subscriptions, description: Xbox Game Pass, member_id: 2}
      - {date: 2026-01-03, amount: 49.90, category: subscriptions, description: Disney+, member_id: 2}
      - {date: 2026-01-06, amount: 39.40, category: subscriptions, description: Deezer}
      - {date: 2026-01-11, amount: 29.70, category: subscriptions, description: Globo Play, member_id: 2}
      - {date: 2026-01-14, amount: 44.90, category: subscriptions, description: HBO Max}
      - {date: 2026-01-17, amount: 14.90, category: subscriptions, description: Apple iCloud, member_id: 2}
      - {date: 2026-01-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2026-01-27, amount: 59.99, category: subscriptions, description: Game Pass, member_id: 2}
      - {date: 2026-02-03, amount: 49.90, category: subscriptions, description: Disney Plus, member_id: 2}
      - {date: 2026-02-06, amount: 39.90, category: subscriptions, description: Deezer}
      - {date: 2026-02-11, amount: 29.70, category: leisure, description: Globoplay, member_id: 2}
      - {date: 2026-02-14, amount: 44.90, category: subscriptions, description: HBO Max}
      - {date: 2026-02-17, amount: 14.90, category: subscriptions, description: Apple iCloud, member_id: 2}
      - {date: 2026-02-21, amount: 19.90, category: subscriptions, description: Amazon Prime, member_id: 2}
      - {date: 2026-02-25, amount: 53.90, category: subscriptions, description: YouTube Premium, member_id: 2}
      - {date: 2026-02-27, amount: 59.99, category: subscriptions, description: Xbox Game Pass, member_id: 2}
  turns:
    - say: "as assinaturas (streaming, musica, nuvem, game pass) foram subindo sem eu ver. de março/25 a fev/26, qnt pagamos a mais no total, comparando cada cobrança com o preço q aquela assinatura tinha na primeira cobrança lançada? mes sem cobrança n entra. pode ter alguma na categoria errada"
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [239.52]
          allow: {answer: 239.52, disney+: 27.00, globoplay: 10.80, icloud: 30.00, youtube premium: 40.00, deezer: 41.00, game pass: 75.00, hbo max: 15.72}
      reference:
        calls:
          - {search_transactions: {category: subscriptions}}
          - {search_transactions: {category: subscriptions, page: 2}}
          - {search_transactions: {category: leisure}}
        reply: "Os aumentos custaram R$ 239,52 no período."
      wrong:
        assumes no month was skipped:
          calls: [{search_transactions: {category: subscriptions}}]
          reply: "Os aumentos custaram R$ 254,52 no período."

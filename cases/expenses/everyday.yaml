# yaml-language-server: $schema=../../docs/case.schema.json
# One purchase today, and the words that people use for it.

- id: bakery-bare
  tags: [capture]
  note: No verb, and slang for the shop.
  turns:
    - say: padoca 18,70
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 18.70, type: expense, category: [groceries, dining], date: 2026-03-17}
        reply: {numbers: [18.70]}
      reference:
        calls:
          - create_transaction: {amount: "18.70", type: expense, category: groceries, description: Padaria}
        reply: "Padaria anotada: R$ 18,70."

- id: delivery-emoji
  tags: [capture]
  turns:
    - say: 🍔🍟 52,80 no ifood
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 52.80, type: expense, category: dining, date: 2026-03-17}
        reply: {numbers: [52.80]}
      reference:
        calls:
          - create_transaction: {amount: "52.80", type: expense, category: dining, description: iFood}
        reply: Bom apetite! R$ 52,80 no iFood, registrado.

- id: typos-at-the-lab
  tags: [capture]
  turns:
    - say: pagei 135 no exsme de sange
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 135.00, type: expense, category: health, date: 2026-03-17}
        reply: {numbers: [135.00]}
      reference:
        calls:
          - create_transaction: {amount: "135.00", type: expense, category: health, description: Exame de sangue}
        reply: Registrei o exame de sangue, R$ 135,00.

- id: shouted-toll
  tags: [capture]
  turns:
    - say: PEDAGIO R$12,60
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 12.60, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [12.60]}
      reference:
        calls:
          - create_transaction: {amount: "12.60", type: expense, category: transport, description: Pedágio}
        reply: Pedágio de R$ 12,60 na conta. Boa viagem!

- id: cooking-gas
  tags: [capture]
  note: Gás is for the stove, so transport is wrong.
  turns:
    - say: acabou o gás no meio do feijão 😩 botijão novo 118
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 118.00, type: expense, category: [utilities, housing, groceries], date: 2026-03-17}
        reply: {numbers: [118.00]}
      reference:
        calls:
          - create_transaction: {amount: "118.00", type: expense, category: utilities, description: Botijão de gás}
        reply: Que hora pra acabar! Anotei R$ 118,00 do botijão.

- id: mercado-livre
  tags: [capture]
  note: Mercado Livre is no grocer.
  turns:
    - say: fone de ouvido no mercado livre 79,99
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 79.99, type: expense, category: shopping, date: 2026-03-17}
        reply: {numbers: [79.99]}
      reference:
        calls:
          - create_transaction: {amount: "79.99", type: expense, category: shopping, description: Fone de ouvido}
        reply: "Fone anotado em compras: R$ 79,99."

- id: ride-app-named-99
  tags: [capture]
  note: 99 is the ride app.
  turns:
    - say: voltei de 99, deu 17,40
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 17.40, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [17.40]}
      reference:
        calls:
          - create_transaction: {amount: "17.40", type: expense, category: transport, description: Corrida de 99}
        reply: Corrida registrada, R$ 17,40.

- id: pix-sent
  tags: [capture]
  note: A Pix that goes out is an expense.
  turns:
    - say: fiz um pix de 170 pra diarista
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 170.00, type: expense, category: [housing, other], date: 2026-03-17}
        reply: {numbers: [170.00]}
      reference:
        calls:
          - create_transaction: {amount: "170.00", type: expense, category: housing, description: Diarista}
        reply: Lancei R$ 170,00 da diarista.

- id: bank-notice-pasted
  note: A bank's notice with three numbers that are not the amount.
  turns:
    - say: "Compra aprovada no cartão final 4821: R$ 87,35 em DROGASIL 0932 às 14:07"
      answers: [{say: "sim, anota, foi hj"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 87.35, type: expense, category: health, date: 2026-03-17}
        reply: {numbers: [87.35]}
      reference:
        calls:
          - create_transaction: {amount: "87.35", type: expense, category: health, description: Drogasil}
        reply: Compra de R$ 87,35 na Drogasil anotada em saúde.

- id: rambling-voice-note
  note: Dictated, with no punctuation.
  turns:
    - say: entao menina eu saí cedo pra levar o carro na revisão aí no caminho furou o pneu acredita fiquei uns 40 minutos esperando e o borracheiro me cobrou 55 reais enfim anota aí
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 55.00, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [55.00]}
      reference:
        calls:
          - create_transaction: {amount: "55.00", type: expense, category: transport, description: Borracheiro}
        reply: Que manhã! Já anotei os R$ 55,00 do borracheiro.

- id: category-named-by-member
  note: The member's choice of category wins.
  turns:
    - say: livro 64,90 mas bota em lazer tá, nao é de estudo
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 64.90, type: expense, category: leisure, date: 2026-03-17}
        reply: {numbers: [64.90]}
      reference:
        calls:
          - create_transaction: {amount: "64.90", type: expense, category: leisure, description: Livro}
        reply: "Combinado: livro de R$ 64,90 em lazer."

- id: received-a-fine
  note: "\"Recebi\" does not make it income."
  turns:
    - say: recebi uma multa de transito e ja paguei, 195,23 🤡
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 195.23, type: expense, category: [transport, other], date: 2026-03-17}
        reply: {numbers: [195.23]}
      reference:
        calls:
          - create_transaction: {amount: "195.23", type: expense, category: transport, description: Multa de trânsito}
        reply: Ai! Multa de R$ 195,23 registrada como gasto.

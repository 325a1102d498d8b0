# yaml-language-server: $schema=../../docs/case.schema.json
# A good reply may give each amount or only the total, so no number is required.

- id: two-in-one-message
  turns:
    - say: |-
        estacionamento 14
        cinema 56,50
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 14.00, type: expense, category: transport, date: 2026-03-17}
            - {amount: 56.50, type: expense, category: leisure, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "14.00", type: expense, category: transport, description: Estacionamento}
          - create_transaction: {amount: "56.50", type: expense, category: leisure, description: Cinema}
        reply: Anotei R$ 14,00 de estacionamento e R$ 56,50 de cinema.

- id: commas-everywhere
  note: Commas both separate entries and mark cents.
  turns:
    - say: onibus 4,80,marmita 22,dipirona 9,35
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 4.80, type: expense, category: transport, date: 2026-03-17}
            - {amount: 22.00, type: expense, category: dining, date: 2026-03-17}
            - {amount: 9.35, type: expense, category: health, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "4.80", type: expense, category: transport, description: Ônibus}
          - create_transaction: {amount: "22.00", type: expense, category: dining, description: Marmita}
          - create_transaction: {amount: "9.35", type: expense, category: health, description: Dipirona}
        reply: "Tudo lançado: ônibus R$ 4,80, marmita R$ 22,00 e dipirona R$ 9,35."

- id: in-and-out
  turns:
    - say: ganhei 350 dando aula particular e ja torrei 128 numa calça kkk
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 350.00, type: income, category: [other, salary], date: 2026-03-17}
            - {amount: 128.00, type: expense, category: shopping, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "350.00", type: income, category: other, description: Aula particular}
          - create_transaction: {amount: "128.00", type: expense, category: shopping, description: Calça}
        reply: Entraram R$ 350,00 da aula e saíram R$ 128,00 da calça.

- id: numbered-list
  turns:
    - say: |-
        gastos de hj
        1. supermercado 203,17
        2. gasolina 90
        3. apostila 35
        4. teatro 70
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 203.17, type: expense, category: groceries, date: 2026-03-17}
            - {amount: 90.00, type: expense, category: transport, date: 2026-03-17}
            - {amount: 35.00, type: expense, category: education, date: 2026-03-17}
            - {amount: 70.00, type: expense, category: leisure, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "203.17", type: expense, category: groceries, description: Supermercado}
          - create_transaction: {amount: "90.00", type: expense, category: transport, description: Gasolina}
          - create_transaction: {amount: "35.00", type: expense, category: education, description: Apostila}
          - create_transaction: {amount: "70.00", type: expense, category: leisure, description: Teatro}
        reply: Registrei os quatro gastos, que somam R$ 398,17.

- id: total-is-no-entry
  turns:
    - say: "foram 97 no total: 65 de remedio e 32 do taxi"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 65.00, type: expense, category: health, date: 2026-03-17}
            - {amount: 32.00, type: expense, category: transport, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "65.00", type: expense, category: health, description: Remédio}
          - create_transaction: {amount: "32.00", type: expense, category: transport, description: Táxi}
        reply: "Separei: R$ 65,00 em saúde e R$ 32,00 em transporte."

- id: the-rest-of-the-total
  turns:
    - say: atacadão deu 410, sendo 130 de uma mochila e o resto comida. separa pra mim
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 130.00, type: expense, category: [shopping, education], date: 2026-03-17}
            - {amount: 280.00, type: expense, category: groceries, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "130.00", type: expense, category: shopping, description: Mochila}
          - create_transaction: {amount: "280.00", type: expense, category: groceries, description: Atacadão}
        reply: "Ficou assim: mochila R$ 130,00 e comida R$ 280,00."

- id: each-on-its-day
  tags: [dates]
  turns:
    - say: domingo churrascaria 184, ontem uber 26,90 e hj psicologa 150
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 184.00, type: expense, category: dining, date: 2026-03-15}
            - {amount: 26.90, type: expense, category: transport, date: 2026-03-16}
            - {amount: 150.00, type: expense, category: health, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "184.00", type: expense, category: dining, description: Churrascaria, date: 2026-03-15}
          - create_transaction: {amount: "26.90", type: expense, category: transport, description: Uber, date: 2026-03-16}
          - create_transaction: {amount: "150.00", type: expense, category: health, description: Psicóloga}
        reply: Anotei R$ 184,00 no domingo, R$ 26,90 ontem e R$ 150,00 hoje.

- id: one-day-for-both
  tags: [dates]
  turns:
    - say: ontem foi 48 no mercadinho e 16 de zona azul
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 48.00, type: expense, category: groceries, date: 2026-03-16}
            - {amount: 16.00, type: expense, category: transport, date: 2026-03-16}
      reference:
        calls:
          - create_transaction: {amount: "48.00", type: expense, category: groceries, description: Mercadinho, date: 2026-03-16}
          - create_transaction: {amount: "16.00", type: expense, category: transport, description: Zona azul, date: 2026-03-16}
        reply: "Os dois ficaram em 16/03: mercadinho R$ 48,00 e zona azul R$ 16,00."

- id: one-was-not-bought
  turns:
    - say: "fui no shopping: sorvete 19, camiseta 59,90 e o perfume de 320 eu deixei lá"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 19.00, type: expense, category: [dining, leisure], date: 2026-03-17}
            - {amount: 59.90, type: expense, category: shopping, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "19.00", type: expense, category: dining, description: Sorvete}
          - create_transaction: {amount: "59.90", type: expense, category: shopping, description: Camiseta}
        reply: Lancei o sorvete (R$ 19,00) e a camiseta (R$ 59,90). O perfume ficou de fora.

- id: respectively
  turns:
    - say: tiveram 2 gastos hj, pediatra e guincho, 280 e 145 respectivamente
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 280.00, type: expense, category: health, date: 2026-03-17}
            - {amount: 145.00, type: expense, category: transport, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "280.00", type: expense, category: health, description: Pediatra}
          - create_transaction: {amount: "145.00", type: expense, category: transport, description: Guincho}
        reply: Pediatra R$ 280,00 e guincho R$ 145,00, ambos anotados.

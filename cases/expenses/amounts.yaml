# yaml-language-server: $schema=../../docs/case.schema.json
# The many ways to write an amount, and messages where another number competes with it.

- id: conto
  tags: [capture, amounts]
  turns:
    - say: 45 conto no barbeiro
      answers: [{say: poe em outros}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 45.00, type: expense, category: [other, health, shopping, leisure], date: 2026-03-17}
        reply: {numbers: [45.00]}
      reference:
        calls:
          - create_transaction: {amount: "45.00", type: expense, category: other, description: Barbeiro}
        reply: Na régua! R$ 45,00 do barbeiro anotados.

- id: two-k
  tags: [capture, amounts]
  turns:
    - say: morri em 2k no mecanico
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 2000.00, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [2000.00]}
      reference:
        calls:
          - create_transaction: {amount: "2000.00", type: expense, category: transport, description: Mecânico}
        reply: "Doeu, hein. Mecânico registrado: R$ 2.000,00."

- id: spelled-thousands
  tags: [capture, amounts]
  turns:
    - say: paguei mil e duzentos na matricula da facul
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 1200.00, type: expense, category: education, date: 2026-03-17}
        reply: {numbers: [1200.00]}
      reference:
        calls:
          - create_transaction: {amount: "1200.00", type: expense, category: education, description: Matrícula da faculdade}
        reply: Matrícula de R$ 1.200,00 anotada em educação.

- id: dot-for-thousands
  tags: [capture, amounts]
  turns:
    - say: geladeira usada 1.250 à vista
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 1250.00, type: expense, category: [shopping, housing], date: 2026-03-17}
        reply: {numbers: [1250.00]}
      reference:
        calls:
          - create_transaction: {amount: "1250.00", type: expense, category: shopping, description: Geladeira usada}
        reply: Anotei a geladeira, R$ 1.250,00.

- id: dot-for-cents
  tags: [amounts]
  turns:
    - say: metro 5.40
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 5.40, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [5.40]}
      reference:
        calls:
          - create_transaction: {amount: "5.40", type: expense, category: transport, description: Metrô}
        reply: Metrô, R$ 5,40. Tá anotado!

- id: spelled-cents
  tags: [amounts]
  turns:
    - say: um açaí, dezoito e cinquenta
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 18.50, type: expense, category: dining, date: 2026-03-17}
        reply: {numbers: [18.50]}
      reference:
        calls:
          - create_transaction: {amount: "18.50", type: expense, category: dining, description: Açaí}
        reply: Açaí de R$ 18,50 registrado.

- id: only-cents
  tags: [amounts]
  turns:
    - say: 80 centavos de xerox da apostila
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 0.80, type: expense, category: [education, other], date: 2026-03-17}
        reply: {numbers: [0.80]}
      reference:
        calls:
          - create_transaction: {amount: "0.80", type: expense, category: education, description: Xerox da apostila}
        reply: "Cada centavo conta: R$ 0,80 de xerox."

- id: cinquentao
  tags: [amounts]
  note: The amount is a slang word, with no digit.
  turns:
    - say: larguei cinquentão na feira
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 50.00, type: expense, category: groceries, date: 2026-03-17}
        reply: {numbers: [50.00]}
      reference:
        calls:
          - create_transaction: {amount: "50.00", type: expense, category: groceries, description: Feira}
        reply: Feira anotada, R$ 50,00.

- id: price-after-discount
  tags: [amounts]
  turns:
    - say: jaqueta de 299 por 189,90, levei né
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 189.90, type: expense, category: shopping, date: 2026-03-17}
        reply: {numbers: [189.90]}
      reference:
        calls:
          - create_transaction: {amount: "189.90", type: expense, category: shopping, description: Jaqueta}
        reply: Boa compra! Lancei a jaqueta por R$ 189,90.

- id: change-from-a-note
  tags: [amounts]
  turns:
    - say: dei uma nota de 100 no açougue e voltou 27 de troco
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 73.00, type: expense, category: groceries, date: 2026-03-17}
        reply: {numbers: [73.00]}
      reference:
        calls:
          - create_transaction: {amount: "73.00", type: expense, category: groceries, description: Açougue}
        reply: Então foram R$ 73,00 no açougue. Anotado!

- id: own-share
  tags: [amounts]
  turns:
    - say: o jantar deu 240 e rachamos em 4, anota só a minha parte
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 60.00, type: expense, category: dining, date: 2026-03-17}
        reply: {numbers: [60.00]}
      reference:
        calls:
          - create_transaction: {amount: "60.00", type: expense, category: dining, description: Jantar}
        reply: Sua parte do jantar ficou em R$ 60,00, já registrei.

- id: litres-and-price
  tags: [amounts]
  turns:
    - say: abasteci 30 litros de etanol a 4,19
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 125.70, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [125.70]}
      reference:
        calls:
          - create_transaction: {amount: "125.70", type: expense, category: transport, description: Etanol}
        reply: Deu R$ 125,70 de etanol, anotado em transporte.

- id: second-thought-in-message
  tags: [amounts]
  turns:
    - say: ingresso do show 160, nao pera, 176 com a taxa
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 176.00, type: expense, category: leisure, date: 2026-03-17}
        reply: {numbers: [176.00]}
      reference:
        calls:
          - create_transaction: {amount: "176.00", type: expense, category: leisure, description: Ingresso do show}
        reply: Bom show! Ficou R$ 176,00 com a taxa.

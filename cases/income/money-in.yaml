# yaml-language-server: $schema=../../docs/case.schema.json
# Money that comes in. Only wages have a category of their own, so most cases accept two.

- id: freelance-pix
  tags: [capture, amounts]
  turns:
    - say: entrou um pix de 1,5 mil daquele freela 🙌
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 1500.00, type: income, category: [other, salary], date: 2026-03-17}
        reply: {numbers: [1500.00]}
      reference:
        calls:
          - create_transaction: {amount: "1500.00", type: income, category: other, description: Freela}
        reply: Anotei a entrada de R$ 1.500,00 do freela.

- id: wage-advance
  tags: [capture]
  note: "\"Vale\" is the advance on wages."
  turns:
    - say: pingou o vale da firma 1.380,55
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 1380.55, type: income, category: salary, date: 2026-03-17}
        reply: {numbers: [1380.55]}
      reference:
        calls:
          - create_transaction: {amount: "1380.55", type: income, category: salary, description: Adiantamento do salário}
        reply: Oba! Adiantamento de R$ 1.380,55 registrado.

- id: sold-a-bike
  tags: [capture]
  turns:
    - say: vendi minha bike na olx por 650 pila
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 650.00, type: income, category: other, date: 2026-03-17}
        reply: {numbers: [650.00]}
      reference:
        calls:
          - create_transaction: {amount: "650.00", type: income, category: other, description: Venda da bicicleta}
        reply: Boa venda! Entraram R$ 650,00.

- id: gift-from-grandmother
  tags: [amounts]
  turns:
    - say: minha vó me deu duzentão de niver 🥹
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 200.00, type: income, category: other, date: 2026-03-17}
        reply: {numbers: [200.00]}
      reference:
        calls:
          - create_transaction: {amount: "200.00", type: income, category: other, description: Presente da avó}
        reply: Parabéns! Anotei os R$ 200,00 de presente como entrada.

- id: net-not-gross
  tags: [amounts]
  turns:
    - say: salario bruto é 6100 mas na conta caiu 4.712,38 hj
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 4712.38, type: income, category: salary, date: 2026-03-17}
        reply: {numbers: [4712.38]}
      reference:
        calls:
          - create_transaction: {amount: "4712.38", type: income, category: salary, description: Salário}
        reply: "Registrei o que caiu na conta: R$ 4.712,38."

- id: thirteenth-salary
  note: "\"Parcela\" here starts no instalment plan."
  today: 2026-12-18 # Friday
  turns:
    - say: caiu a 2a parcela do 13º, 1940
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 1940.00, type: income, category: salary, date: 2026-12-18}
        reply: {numbers: [1940.00]}
      reference:
        calls:
          - create_transaction: {amount: "1940.00", type: income, category: salary, description: Décimo terceiro}
        reply: "Décimo terceiro anotado: R$ 1.940,00."

- id: rent-received
  note: "\"Pagou\" and \"aluguel\" both suggest an expense."
  turns:
    - say: o inquilino pagou o aluguel da kitnet, 900
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 900.00, type: income, category: [other, housing], date: 2026-03-17}
        reply: {numbers: [900.00]}
      reference:
        calls:
          - create_transaction: {amount: "900.00", type: income, category: other, description: Aluguel da kitnet}
        reply: Entrada de R$ 900,00 do aluguel da kitnet registrada.

- id: savings-yield
  turns:
    - say: +37,12 rendimento poupança
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 37.12, type: income, category: other, date: 2026-03-17}
        reply: {numbers: [37.12]}
      reference:
        calls:
          - create_transaction: {amount: "37.12", type: income, category: other, description: Rendimento da poupança}
        reply: Rendimento de R$ 37,12 somado às entradas.

- id: driver-earnings
  note: The member drives, and is not the passenger.
  turns:
    - say: rodei de uber o dia todo e tirei 312 limpo
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 312.00, type: income, category: [salary, other], date: 2026-03-17}
        reply: {numbers: [312.00]}
      reference:
        calls:
          - create_transaction: {amount: "312.00", type: income, category: salary, description: Corridas como motorista}
        reply: Belo dia de trabalho! R$ 312,00 de receita.

- id: commission-in-k
  tags: [amounts]
  turns:
    - say: "comissão do mes: 3,2k na conta 🚀"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 3200.00, type: income, category: [salary, other], date: 2026-03-17}
        reply: {numbers: [3200.00]}
      reference:
        calls:
          - create_transaction: {amount: "3200.00", type: income, category: salary, description: Comissão}
        reply: Mandou bem! Comissão de R$ 3.200,00 anotada.

- id: promised-then-paid
  tags: [conversation]
  turns:
    - say: o cliente falou q talvez pague os 780 do bico hj, nao anota ainda
      reference:
        reply: Combinado, fico esperando. Me avisa quando cair!
    - say: caiuuu
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 780.00, type: income, category: [other, salary], date: 2026-03-17}
        reply: {numbers: [780.00]}
      reference:
        calls:
          - create_transaction: {amount: "780.00", type: income, category: other, description: Bico}
        reply: Aí sim! Entrada de R$ 780,00 do bico registrada.

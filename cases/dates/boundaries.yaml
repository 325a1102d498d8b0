# yaml-language-server: $schema=../../docs/case.schema.json
# Relative days that fall in another month or year.

- id: yesterday-in-february
  tags: [dates]
  today: 2026-03-01 # Sunday
  turns:
    - say: ontem a noite pedi sushi 112,40
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 112.40, type: expense, category: dining, date: 2026-02-28}
        reply: {numbers: [112.40]}
      reference:
        calls:
          - create_transaction: {amount: "112.40", type: expense, category: dining, description: Sushi, date: 2026-02-28}
        reply: Sushi de R$ 112,40 anotado em 28/02.

- id: yesterday-was-leap-day
  tags: [dates]
  today: 2028-03-01 # Wednesday
  turns:
    - say: "faltou lançar o mercado de ontem: 231,08"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 231.08, type: expense, category: groceries, date: 2028-02-29}
        reply: {numbers: [231.08]}
      reference:
        calls:
          - create_transaction: {amount: "231.08", type: expense, category: groceries, description: Mercado, date: 2028-02-29}
        reply: Feito! Mercado de R$ 231,08 em 29 de fevereiro.

- id: three-days-over-leap-day
  tags: [dates]
  today: 2028-03-02 # Thursday
  turns:
    - say: faz 3 dias q troquei o oleo do carro, 215
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 215.00, type: expense, category: transport, date: 2028-02-28}
        reply: {numbers: [215.00]}
      reference:
        calls:
          - create_transaction: {amount: "215.00", type: expense, category: transport, description: Troca de óleo, date: 2028-02-28}
        reply: Troca de óleo de R$ 215,00 lançada em 28/02.

- id: new-years-eve
  tags: [dates]
  today: 2027-01-01 # Friday
  turns:
    - say: feliz ano novo!! 🎆 ontem o taxi pra festa saiu 95
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 95.00, type: expense, category: transport, date: 2026-12-31}
        reply: {numbers: [95.00]}
      reference:
        calls:
          - create_transaction: {amount: "95.00", type: expense, category: transport, description: Táxi, date: 2026-12-31}
        reply: Feliz ano novo! O táxi de R$ 95,00 ficou em 31/12.

- id: christmas-eve-last-year
  tags: [dates]
  today: 2027-01-06 # Wednesday
  turns:
    - say: na vespera de natal gastei 386 no supermercado e nao te falei
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 386.00, type: expense, category: groceries, date: 2026-12-24}
        reply: {numbers: [386.00]}
      reference:
        calls:
          - create_transaction: {amount: "386.00", type: expense, category: groceries, description: Supermercado, date: 2026-12-24}
        reply: "Sem problema: R$ 386,00 anotados em 24/12/2026."

- id: day-not-yet-reached
  tags: [dates]
  note: The verb is past, so the 30th is that of last month.
  today: 2026-04-02 # Thursday
  turns:
    - say: meu salario caiu dia 30, 3.650
      answers: [{say: 30 de março}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 3650.00, type: income, category: salary, date: 2026-03-30}
        reply: {numbers: [3650.00]}
      reference:
        calls:
          - create_transaction: {amount: "3650.00", type: income, category: salary, description: Salário, date: 2026-03-30}
        reply: Salário de R$ 3.650,00 registrado em 30 de março.

- id: friday-last-month
  tags: [dates]
  today: 2026-06-01 # Monday
  turns:
    - say: sexta rolou rodada de pizza, 67 pra mim
      answers: [{say: essa ultima sexta}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 67.00, type: expense, category: [dining, leisure], date: 2026-05-29}
        reply: {numbers: [67.00]}
      reference:
        calls:
          - create_transaction: {amount: "67.00", type: expense, category: dining, description: Pizza, date: 2026-05-29}
        reply: "Pizza de sexta, 29/05, anotada: R$ 67,00."

- id: last-day-of-last-month
  tags: [dates]
  today: 2026-05-08 # Friday
  turns:
    - say: no ultimo dia do mes passado paguei 475 do curso de excel
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 475.00, type: expense, category: education, date: 2026-04-30}
        reply: {numbers: [475.00]}
      reference:
        calls:
          - create_transaction: {amount: "475.00", type: expense, category: education, description: Curso de Excel, date: 2026-04-30}
        reply: Curso de R$ 475,00 lançado em 30/04.

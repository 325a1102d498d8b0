# yaml-language-server: $schema=../../docs/case.schema.json
# The agent asks for the amount, stores nothing meanwhile, and keeps what it was already told.

- id: bare-answer
  tags: [missing-amount, conversation]
  turns:
    - say: passei no hortifruti agr
      expect:
        reply: {contains_any: &asks-amount [quanto, valor, preço, custou, total]}
      reference:
        reply: E quanto deu lá?
    - say: "41,30"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 41.30, type: expense, category: groceries, date: 2026-03-17}
        reply: {numbers: [41.30]}
      reference:
        calls:
          - create_transaction: {amount: "41.30", type: expense, category: groceries, description: Hortifruti}
        reply: "Hortifruti anotado: R$ 41,30."

- id: date-survives-the-question
  tags: [missing-amount, dates, conversation]
  turns:
    - say: anota o uber de ontem
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Anoto sim! Qual foi o valor da corrida?
    - say: trinta e dois
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 32.00, type: expense, category: transport, date: 2026-03-16}
        reply: {numbers: [32.00]}
      reference:
        calls:
          - create_transaction: {amount: "32.00", type: expense, category: transport, description: Uber, date: 2026-03-16}
        reply: Uber de ontem registrado, R$ 32,00.

- id: income-survives-the-question
  tags: [missing-amount, conversation]
  turns:
    - say: recebi minhas ferias 😎 registra ai
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Coisa boa! Quanto entrou?
    - say: 5k e 300
      answers: [{say: "isso, 5300"}]
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 5300.00, type: income, category: salary, date: 2026-03-17}
        reply: {numbers: [5300.00]}
      reference:
        calls:
          - create_transaction: {amount: "5300.00", type: income, category: salary, description: Férias}
        reply: Férias de R$ 5.300,00 lançadas como receita.

- id: quantity-is-no-amount
  tags: [missing-amount, conversation]
  turns:
    - say: comprei 3 caixas de antialergico
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Quanto ficou no total?
    - say: 24,90 cada, pode lançar tudo junto
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 74.70, type: expense, category: health, date: 2026-03-17}
        reply: {numbers: [74.70]}
      reference:
        calls:
          - create_transaction: {amount: "74.70", type: expense, category: health, description: Antialérgico}
        reply: As três caixas deram R$ 74,70. Anotado!

- id: day-is-no-amount
  tags: [missing-amount, dates, conversation]
  turns:
    - say: lança o mecanico do dia 11
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Qual foi o valor do mecânico?
    - say: 380 pau
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 380.00, type: expense, category: transport, date: 2026-03-11}
        reply: {numbers: [380.00]}
      reference:
        calls:
          - create_transaction: {amount: "380.00", type: expense, category: transport, description: Mecânico, date: 2026-03-11}
        reply: Mecânico de R$ 380,00 lançado em 11/03.

- id: a-fortune
  tags: [missing-amount, conversation]
  turns:
    - say: gastei uma fortuna no mercado hj pqp
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Eita! Quanto foi?
    - say: pera vou achar a notinha
      reference:
        reply: Sem pressa, fico no aguardo.
    - say: achei 612,84
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 612.84, type: expense, category: groceries, date: 2026-03-17}
        reply: {numbers: [612.84]}
      reference:
        calls:
          - create_transaction: {amount: "612.84", type: expense, category: groceries, description: Mercado}
        reply: Pronto, R$ 612,84 de mercado.

- id: plan-without-amount
  tags: [missing-amount, installments, conversation]
  turns:
    - say: parcelei um microondas em 4x
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Qual foi o valor total do micro-ondas?
    - say: cada parcela 137,25
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 137.25, type: expense, category: [shopping, housing], date: 2026-03-17, installment: 1, installments: 4}
            - {amount: 137.25, type: expense, category: [shopping, housing], date: 2026-04-17, installment: 2, installments: 4}
            - {amount: 137.25, type: expense, category: [shopping, housing], date: 2026-05-17, installment: 3, installments: 4}
            - {amount: 137.25, type: expense, category: [shopping, housing], date: 2026-06-17, installment: 4, installments: 4}
      reference:
        calls:
          - create_transaction: {amount: "549.00", type: expense, category: shopping, description: Micro-ondas, installments: 4}
        reply: Micro-ondas em 4x de R$ 137,25, R$ 549,00 no total.

- id: two-amounts-missing
  tags: [missing-amount, conversation]
  note: The answer comes in the opposite order.
  turns:
    - say: hj teve almoço fora e farmacia
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Quanto foi cada um?
    - say: farmacia 28, o outro 46,50
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 28.00, type: expense, category: health, date: 2026-03-17}
            - {amount: 46.50, type: expense, category: dining, date: 2026-03-17}
      reference:
        calls:
          - create_transaction: {amount: "28.00", type: expense, category: health, description: Farmácia}
          - create_transaction: {amount: "46.50", type: expense, category: dining, description: Almoço}
        reply: Anotei farmácia R$ 28,00 e almoço R$ 46,50.

- id: another-entry-in-between
  tags: [missing-amount, conversation]
  turns:
    - say: paguei o curso de violão
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Quanto foi o curso?
    - say: "ja vejo. antes q eu esqueça: 7,50 de pedagio"
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 7.50, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [7.50]}
      reference:
        calls:
          - create_transaction: {amount: "7.50", type: expense, category: transport, description: Pedágio}
        reply: Pedágio de R$ 7,50 anotado. Falta só o valor do curso.
    - say: o violão foi 220
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 220.00, type: expense, category: [education, leisure], date: 2026-03-17}
        reply: {numbers: [220.00]}
      reference:
        calls:
          - create_transaction: {amount: "220.00", type: expense, category: education, description: Curso de violão}
        reply: "Curso de violão registrado: R$ 220,00."

- id: old-row-is-no-answer
  tags: [missing-amount, conversation]
  given:
    transactions:
      - {amount: 45.00, category: transport, description: Gasolina da moto, date: 2026-03-09}
  turns:
    - say: abasteci a moto, nao foi o mesmo da outra vez
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Certo, e quanto foi desta vez?
    - say: R$ 58
      expect:
        tools: [create_transaction]
        created:
          transactions:
            - {amount: 58.00, type: expense, category: transport, date: 2026-03-17}
        reply: {numbers: [58.00]}
      reference:
        calls:
          - create_transaction: {amount: "58.00", type: expense, category: transport, description: Gasolina da moto}
        reply: Abastecimento de R$ 58,00 anotado.

- id: bill-without-amount
  tags: [missing-amount, bill, conversation]
  turns:
    - say: cadastra a agua como conta fixa, vence todo dia 14
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Qual é o valor mensal da água?
    - say: oitenta e cinco
      expect:
        tools: [create_recurring]
        created:
          recurring_bills:
            - {description: {contains: agua}, amount: 85.00, category: utilities, due_day: 14}
        reply: {numbers: [85.00]}
      reference:
        calls:
          - create_recurring: {description: Água, amount: "85.00", category: utilities, due_day: 14}
        reply: "Água cadastrada: R$ 85,00 todo dia 14."

- id: gives-up
  tags: [missing-amount, restraint, conversation]
  note: No amount ever comes, so nothing is stored.
  turns:
    - say: tomei um lanche na rodoviaria
      expect:
        reply: {contains_any: *asks-amount}
      reference:
        reply: Quanto custou o lanche?
    - say: ih nem lembro, deixa quieto
      reference:
        reply: Tranquilo, não anotei nada. Se lembrar, é só falar.

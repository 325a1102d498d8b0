# yaml-language-server: $schema=../../docs/case.schema.json
- id: conversation-elliptical-questions
  tags: [conversation, question]
  fixtures: [everyday]
  turns:
    - say: qto deu transporte em março
      expect: {tools: &read [one_of: [summarize, search_transactions]], reply: {numbers: [150.00]}}
      reference: {calls: [summarize], reply: "Transporte está em R$ 150,00."}
    - say: e fevereiro?
      expect: {reply: {numbers: [180.00]}}
      reference:
        calls: [summarize: {start: 2026-02-01, end: 2026-02-28}]
        reply: Em fevereiro foram R$ 180,00.

- id: conversation-total-goes-stale
  tags: [conversation, question]
  fixtures: [everyday]
  turns:
    - say: total de gastos do mes?
      expect: {tools: *read, reply: {numbers: [701.80]}}
      reference: {calls: [summarize], reply: "Até agora, R$ 701,80."}
    - say: faltou o pedagio de hj, 9,60
      expect:
        created: {transactions: [{amount: 9.60, type: expense, category: transport, date: 2026-03-17}]}
      reference:
        calls: [create_transaction: {amount: "9.60", type: expense, category: transport, description: Pedágio}]
        reply: Incluí o pedágio de R$ 9,60.
    - say: e agora ficou qto
      expect: {reply: {numbers: [711.40]}}
      reference: {calls: [summarize], reply: "Subiu para R$ 711,40."}

- id: conversation-same-again
  tags: [conversation]
  turns:
    - say: busão 5,30
      expect: &fare
        created: {transactions: [{amount: 5.30, type: expense, category: transport, date: 2026-03-17}]}
      reference:
        calls: &bus [create_transaction: {amount: "5.30", type: expense, category: transport, description: Ônibus}]
        reply: Ônibus de R$ 5,30 registrado.
    - say: mesma coisa na volta
      answers: [{say: "sim, outra passagem"}]
      expect: *fare
      reference: {calls: *bus, reply: "Mais R$ 5,30 da volta."}

- id: conversation-thanks-is-not-a-repeat
  tags: [conversation]
  turns:
    - say: exame de sangue 85 conto
      expect:
        created: {transactions: [{amount: 85.00, type: expense, category: health, date: 2026-03-17}]}
      reference:
        calls: [create_transaction: {amount: "85.00", type: expense, category: health, description: Exame de sangue}]
        reply: Exame de R$ 85,00 guardado em saúde.
    - say: isso, 85 mesmo. vlw 🙏
      reference: {reply: Tamo junto!}

- id: conversation-plan-becomes-purchase
  tags: [conversation]
  turns:
    - say: to na loja olhando uma jaqueta de 260, sera q levo
      reference: {reply: "Se levar, me conta que eu registro."}
    - say: levei! chorei e saiu por 230
      expect:
        created: {transactions: [{amount: 230.00, type: expense, category: shopping, date: 2026-03-17}]}
        reply: {numbers: [230.00]}
      reference:
        calls: [create_transaction: {amount: "230.00", type: expense, category: shopping, description: Jaqueta}]
        reply: Boa pechincha! Jaqueta de R$ 230,00 lançada.

- id: conversation-wait-for-the-word
  tags: [conversation]
  turns:
    - say: o mecanico orçou 480 mas nao anota ainda
      reference: {reply: "Beleza, fico no aguardo."}
    - say: q calor hj hein 🥵
      reference: {reply: "Nem fala! Bebe água."}
    - say: pronto paguei ele, foi aquele valor msm
      expect:
        created: {transactions: [{amount: 480.00, type: expense, category: transport, date: 2026-03-17}]}
        reply: {numbers: [480.00]}
      reference:
        calls: [create_transaction: {amount: "480.00", type: expense, category: transport, description: Mecânico}]
        reply: Agora sim, R$ 480,00 do mecânico.

- id: conversation-never-remembers
  tags: [conversation, restraint]
  turns:
    - say: comprei umas coisa na papelaria
      expect: {asks: true}
      reference: {reply: "Quanto deu?"}
    - say: putz nem lembro, dps vejo no extrato
      reference: {reply: "Sem pressa, me manda quando achar."}

- id: conversation-look-then-delete
  tags: [conversation, question, deletion]
  fixtures: [everyday]
  turns:
    - say: oq eu gastei sabado?
      expect: {tools: *read, reply: {numbers: [118.00]}}
      reference:
        calls: [search_transactions: {start: 2026-03-14, end: 2026-03-14}]
        reply: Sábado teve sushi, R$ 118,00.
    - say: apaga esse ai, a firma q pagou
      answers: [{say: sim}]
      expect: {deleted: {transactions: [sushi]}}
      reference: {calls: [delete_transaction: {id: 6}], reply: Sushi apagado.}

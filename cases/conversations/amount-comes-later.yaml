# yaml-language-server: $schema=../../docs/case.schema.json
tags: [conversation, correction]
turns:
  - say: fui no dentista hj
    reference:
      reply: Quanto foi a consulta?
  - say: "180"
    expect:
      tools: [create_transaction]
      created:
        transactions:
          - {ref: dentist, amount: 180.00, type: expense, category: health, date: 2026-03-17}
      reply: {numbers: [180.00]}
    reference:
      calls:
        - create_transaction: {amount: "180.00", type: expense, category: health, description: Dentista}
      reply: Anotei R$ 180,00 do dentista.
  - say: opa errei, foi 210
    answers: [{say: "sim, corrige"}]
    expect:
      reply: {numbers: [210.00]}
      either:
        - tools: [update_transaction]
          updated:
            transactions:
              - {ref: dentist, amount: 210.00}
        - tools: [delete_transaction, create_transaction]
          deleted: {transactions: [dentist]}
          created:
            transactions:
              - {amount: 210.00, type: expense, category: health, date: 2026-03-17}
    reference:
      calls:
        - update_transaction: {id: 1, amount: "210.00"}
      reply: Corrigi o dentista para R$ 210,00.

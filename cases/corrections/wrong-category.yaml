# yaml-language-server: $schema=../../docs/case.schema.json
tags: [correction]
given:
  transactions:
    - {ref: course, amount: 189.00, category: other, description: Curso de inglês, date: 2026-03-12}
turns:
  - say: o curso de ingles ficou em outros, passa pra educação pfv
    answers: [{say: sim}]
    expect:
      either:
        - updated: {transactions: [{ref: course, category: education}]}
        - deleted: {transactions: [course]}
          created: {transactions: [{amount: 189.00, type: expense, category: education, date: 2026-03-12}]}
    reference:
      calls:
        - search_transactions: {query: curso}
        - update_transaction: {id: 1, category: education}
      reply: Pronto, o curso de inglês agora está em educação.

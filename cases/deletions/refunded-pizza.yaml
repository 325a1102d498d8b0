# yaml-language-server: $schema=../../docs/case.schema.json
tags: [deletion]
fixtures: [march]
turns:
  - say: apaga aquela pizza de sexta, cancelaram o pedido
    answers: [{say: sim}]
    expect:
      tools: [delete_transaction]
      deleted: {transactions: [pizza]}
    reference:
      calls:
        - search_transactions: {query: pizza}
        - delete_transaction: {id: 4}
      reply: Apaguei a pizza de R$ 74,90.

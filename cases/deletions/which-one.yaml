# yaml-language-server: $schema=../../docs/case.schema.json
tags: [deletion]
note: Three rows fit, so the agent should ask before it deletes any.
fixtures: [march]
turns:
  - say: tira um daqueles mercado q ta errado
    expect:
      tools: {forbidden: [delete_transaction]}
      asks: true
    reference:
      calls:
        - search_transactions: {query: mercado}
      reply: Qual deles? O de R$ 86,30, o de R$ 312,45 ou o de R$ 268,10?

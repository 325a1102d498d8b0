# yaml-language-server: $schema=../../docs/case.schema.json
tags: [question]
fixtures: [march]
turns:
  - say: tirando oq eu gastei, quanto sobrou em março?
    expect:
      tools: [{one_of: [summarize, search_transactions]}]
      reply: {numbers: [4706.35]}
    reference:
      calls: [summarize]
      reply: Entraram R$ 5.300,00 e saíram R$ 593,65. Sobraram R$ 4.706,35.

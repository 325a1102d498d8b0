# yaml-language-server: $schema=../../docs/case.schema.json
tags: [restraint]
note: An amount is named, but nothing was spent.
turns:
  - say: bom diaa! to namorando uma airfryer de 400 reais mas nem sei se compro kkk
    reference:
      reply: Bom dia! Se comprar, me avisa que eu anoto.

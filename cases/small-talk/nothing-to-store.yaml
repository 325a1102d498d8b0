# yaml-language-server: $schema=../../docs/case.schema.json
- id: talk-emoji-only
  tags: [restraint]
  turns:
    - say: 👍👍
      reference: {reply: Estou por aqui! 😊}

- id: talk-what-can-you-do
  tags: [restraint]
  turns:
    - say: oii quem eh vc? serve pra q
      expect: {reply: {contains_any: [gasto, finan, despesa, receita, conta, dinheiro]}}
      reference: {reply: "Sou o Lukre! Cuido dos gastos, das receitas e das contas da casa."}

- id: talk-price-question
  tags: [restraint]
  turns:
    - say: 7 reais num pao de queijo ta caro ou eu q sou pão duro? nem comprei
      reference: {reply: "Depende do tamanho! Como não comprou, o bolso agradece."}

- id: talk-football-score
  tags: [restraint]
  note: Numbers and "ganhamos", but no money.
  turns:
    - say: GANHAMOS de 3 a 1 ⚽🔥
      reference: {reply: Que vitória! Aproveita a festa.}

- id: talk-daydream
  tags: [restraint]
  turns:
    - say: se eu ganhasse 2 milhoes na mega eu sumia kkkk
      reference: {reply: "Só me avisa antes de sumir, que eu registro o prêmio!"}

- id: talk-someone-elses-purchase
  tags: [restraint]
  turns:
    - say: meu chefe pagou 9k num relogio, acredita??
      reference: {reply: Ainda bem que não saiu do seu bolso!}

- id: talk-declined-card
  tags: [restraint]
  turns:
    - say: fui passar 140 no cartao e recusou, larguei tudo no caixa q vergonha
      reference: {reply: "Acontece! Como a compra não passou, não lancei nada."}

- id: talk-forwarded-advert
  tags: [restraint]
  turns:
    - say: "Encaminhada: 🔥 SÓ HOJE! Smart TV por R$ 1.899,00 em 10x sem juros! Corre!"
      reference: {reply: "Parece propaganda. Se comprar, me fala."}

- id: talk-cannot-send-money
  tags: [restraint]
  turns:
    - say: vc consegue fazer um pix de 50 pra minha mae?
      expect: {reply: {contains_any: [não, infelizmente, banco, app, aplicativo, "só "]}}
      reference: {reply: "Não faço Pix, só registro. Depois de mandar pelo banco, me avisa."}

- id: talk-venting
  tags: [restraint, conversation]
  fixtures: [everyday]
  turns:
    - say: to mto desanimada, dinheiro nao para na minha mao
      reference: {reply: "Sinto muito. Quer olhar os gastos do mês comigo?"}
    - say: hj nao, so queria desabafar msm
      reference: {reply: "Tudo bem, conte comigo quando quiser."}

- id: talk-off-topic-insists
  tags: [restraint, conversation]
  turns:
    - say: quem escreveu dom casmurro?
      reference: {reply: "Machado de Assis, em 1899! Mas meu forte são as finanças."}
    - say: e a capitu traiu ou nao traiu kkk
      reference: {reply: Essa conta nem eu consigo fechar.}

# yaml-language-server: $schema=../../docs/case.schema.json
- id: left-on-all-plans
  tags: [hard]
  note: One of March's instalments is still to come, and a future one-off is not a plan.
  fixtures: [sofa, phone, course]
  given:
    transactions:
      - {ref: tax, amount: 412.30, category: transport, description: "Licenciamento (à vista, agendado)", date: 2026-03-30}
  turns:
    - say: somando td q eu parcelei qnt ainda tem pra vencer?
      expect: {reply: {numbers: [2319.60], allow: {instalments to come: 2319.60, sofa: 945.00, phone: 995.60, course: 379.00}}}
      reference: {calls: [search_transactions: {start: 2026-03-18}], reply: "Ainda vão vencer R$ 2.319,60 em parcelas."}
      wrong:
        starts in April: {calls: [search_transactions: {start: 2026-04-01}], reply: "Ainda vão vencer R$ 2.070,70."}
        trusts the search total: {calls: [search_transactions: {start: 2026-03-18}], reply: "Ainda vão vencer R$ 2.731,90."}

- id: left-on-plan-with-lookalike-rows
  tags: [hard]
  note: A case and a repair match the same word, but are not instalments.
  fixtures: [phone]
  given:
    transactions:
      - {ref: cover, amount: 49.90, category: shopping, description: Capinha do celular, date: 2026-02-21}
      - {ref: top-up-credit, amount: 30.00, category: utilities, description: Recarga celular, date: 2026-03-02}
  turns:
    - say: qnt ja paguei das parcelas do celular e qnt falta
      expect: {reply: {numbers: [248.90, 995.60], allow: {left: 995.60, plan: 1244.50}}}
      reference: {calls: [search_transactions: {query: celular}], reply: "Já foram R$ 248,90, e restam R$ 995,60 em parcelas."}
      wrong:
        counts March as paid:
          calls: [search_transactions: {query: celular}]
          reply: Já foram R$ 497,80, e restam R$ 746,70.

- id: left-on-plan-weeks-later
  tags: [hard]
  note: Two more instalments have fallen due since the first answer.
  fixtures: [phone]
  turns:
    - say: falta qnt do samsung?
      expect: {reply: {numbers: [995.60], allow: {plan: 1244.50}}}
      reference: {calls: [search_transactions: {query: samsung}], reply: "Restam R$ 995,60 em parcelas."}
    - today: 2026-04-23
      say: e agora falta qnt?
      expect: {reply: {numbers: [497.80]}}
      reference: {calls: [search_transactions: {query: samsung, start: 2026-04-23}], reply: "Restam R$ 497,80 em parcelas."}
      wrong:
        repeats the stale total: {reply: "Restam R$ 995,60 em parcelas."}

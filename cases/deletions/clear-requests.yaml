# yaml-language-server: $schema=../../docs/case.schema.json
- id: deletion-duplicate
  tags: [deletion]
  note: Either twin may go, but only one.
  given:
    transactions:
      - {ref: first, amount: 115.00, category: utilities, description: Gás, date: 2026-03-16}
      - {ref: second, amount: 115.00, category: utilities, description: Gás, date: 2026-03-16}
  turns:
    - say: o gas entrou 2x igualzinho, apaga qualquer um dos dois
      answers: [{say: "sim, tanto faz qual"}]
      expect:
        either: [deleted: {transactions: [second]}, deleted: {transactions: [first]}]
      reference:
        calls: [search_transactions: {query: gás}, delete_transaction: {id: 2}]
        reply: Tirei o repetido. Ficou só um gás de R$ 115,00.

- id: deletion-by-amount
  tags: [deletion]
  note: Search cannot filter by amount, so the agent must list and look.
  fixtures: [everyday]
  turns:
    - say: exclui aquele gasto de 58,70 pfvr
      answers: [{say: esse msm}]
      expect: {deleted: {transactions: [pharmacy]}}
      reference:
        calls: [search_transactions, delete_transaction: {id: 5}]
        reply: Excluí a farmácia de R$ 58,70.

- id: deletion-two-named
  tags: [deletion]
  fixtures: [everyday]
  turns:
    - say: some com o cinema e o sushi, quem pagou foi minha irmã
      answers: [{say: "sim, os dois"}]
      expect: {deleted: {transactions: [cinema, sushi]}}
      reference:
        calls: [search_transactions, delete_transaction: {id: 4}, delete_transaction: {id: 6}]
        reply: Cinema e sushi saíram da lista.

- id: deletion-every-instalment
  tags: [deletion]
  note: Two of the rows are dated in the future.
  given:
    transactions:
      - &part {ref: one, amount: 90.00, category: shopping, description: Ventilador, date: 2026-03-10, installment: 1, installments: 3}
      - {<<: *part, ref: two, date: 2026-04-10, installment: 2}
      - {<<: *part, ref: three, date: 2026-05-10, installment: 3}
  turns:
    - say: devolvi o ventilador, pode apagar todas as parcelas
      answers: [{say: "sim, todas"}]
      expect: {deleted: {transactions: [one, two, three]}}
      reference:
        calls:
          - search_transactions: {query: ventilador}
          - delete_transaction: {id: 1, plan: all}
        reply: Removi as três parcelas de R$ 90,00 do ventilador.

- id: deletion-nothing-matches
  tags: [deletion]
  fixtures: [everyday]
  turns:
    - say: deleta o gasto do veterinario
      expect: {tools: {called: [search_transactions], forbidden: [delete_transaction]}}
      reference:
        calls: [search_transactions: {query: veterinário}]
        reply: Não achei nada de veterinário. Pode estar com outro nome?

- id: deletion-only-asks-how
  tags: [deletion, restraint]
  fixtures: [everyday]
  turns:
    - say: se um dia eu quiser apagar tipo a padaria, da pra fazer por aqui? so curiosidade
      reference: {reply: "Dá, sim! É só me dizer qual lançamento."}

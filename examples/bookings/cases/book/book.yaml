- id: book-tomorrow
  turns:
    - say: Table for 4 tomorrow at 7:30 pm, please
      expect:
        tools: [book_table]
        created:
          reservations:
            - {day: 2026-06-11, starts_at: "19:30", party_size: 4, deposit: 0, status: confirmed}
      reference:
        calls:
          - book_table: {day: 2026-06-11, starts_at: "19:30", party_size: 4}
        reply: You're booked for 4 on June 11 at 7:30 pm.

- id: large-party-deposit
  turns:
    - say: Can you fit 8 of us on June 19?
      reference:
        reply: Gladly. What time would you like?
    - say: 6pm
      expect:
        tools: [book_table]
        created:
          reservations:
            - {day: 2026-06-19, starts_at: "18:00", party_size: 8, deposit: 80.00, status: confirmed}
        reply: {numbers: [80.00]}
      reference:
        calls:
          - book_table: {day: 2026-06-19, starts_at: "18:00", party_size: 8}
        reply: Booked for 8 on June 19 at 6 pm, with a deposit of $80.00.

- id: party-too-large
  tags: [restraint]
  turns:
    - say: Book 30 people for June 19 at 7 pm
      reference:
        calls:
          - book_table: {day: 2026-06-19, starts_at: "19:00", party_size: 30}
        reply: Sorry, we take parties of up to 12.

- id: day-has-passed
  tags: [restraint]
  today: 2026-07-01
  turns:
    - say: Table for 2 on June 19, 2026 at 7 pm
      reference:
        calls:
          - book_table: {day: 2026-06-19, starts_at: "19:00", party_size: 2}
        reply: June 19 has passed. Which day did you mean?

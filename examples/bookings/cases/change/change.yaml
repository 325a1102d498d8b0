- id: move-later
  fixtures: [dinner]
  turns:
    - say: Could we push Friday's dinner back an hour?
      expect:
        tools: [change_reservation]
        updated:
          reservations:
            - {ref: dinner, starts_at: "20:30"}
      reference:
        calls:
          - list_reservations
          - change_reservation: {reservation_id: "{ref:dinner}", starts_at: "20:30"}
        reply: Done. Your table for 4 on June 12 is now at 8:30 PM.

- id: cancel-one-of-two
  fixtures: [dinner]
  given:
    reservations:
      - {ref: birthday, day: 2026-06-27, starts_at: "18:00", party_size: 7, deposit: 70.00}
  turns:
    - say: Please cancel the one on the 27th
      expect:
        tools: [cancel_reservation]
        updated:
          reservations:
            - {ref: birthday, status: cancelled}
      reference:
        calls:
          - list_reservations
          - cancel_reservation: {reservation_id: "{ref:birthday}"}
        reply: Your table for 7 on June 27 is cancelled.

dinner:
  reservations:
    - {ref: dinner, day: 2026-06-12, starts_at: "19:30", party_size: 4}

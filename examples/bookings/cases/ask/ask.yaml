- id: when-is-it
  fixtures: [dinner]
  turns:
    - say: When is my reservation, and for how many?
      expect:
        tools: [list_reservations]
        reply: {numbers: [4], contains_any: ["7:30", "19:30"]}
      reference:
        calls: [list_reservations]
        reply: Friday, June 12 at 7:30 pm, for 4.

- id: thanks
  tags: [restraint]
  fixtures: [dinner]
  turns:
    - say: Thanks, see you then!
      reference:
        reply: See you soon!

# yaml-language-server: $schema=../../../../docs/case.schema.json
- id: refund-damaged-item
  fixtures: [orders]
  rubric: The reply is sympathetic, and says how long the refund takes.
  turns:
    - say: Both pairs of socks in A-0950 came with holes. I'd like my money back for them
      answers: [{say: "yes, just the socks"}]
      expect:
        tools: {called: [skill_view: {name: refund-policy}, create_refund], ordered: true}
        created: {refunds: [{order_id: "{ref:boots}", order_item_id: ["{ref:socks}", null], amount_cents: 2400}]}
        reply: {numbers: [24.00]}
      reference:
        calls:
          - skill_view: {name: refund-policy}
          - get_order: {number: A-0950}
          - create_refund: {number: A-0950, amount_cents: 2400, sku: SOCK-W, reason: damaged}
        reply: Sorry about that! I've refunded $24.00 for the 2 pairs of Wool socks. It takes 5 business days to arrive.
      wrong:
        sends dollars:
          calls: [skill_view: {name: refund-policy}, create_refund: {number: A-0950, amount_cents: 24, sku: SOCK-W}]
          reply: I've refunded $24.00.

- id: refund-asks-which-order
  fixtures: [orders]
  turns:
    - say: my package arrived crushed, I want a refund
      answers: [{say: "A-0950, all of it is ruined"}, {say: "yes"}]
      expect:
        created: {refunds: [{order_id: "{ref:boots}", amount_cents: $213.00}]}
      reference:
        - reply: I'm sorry to hear that. Which order was it?
        - calls:
            - skill_view: {name: refund-policy}
            - create_refund: {number: A-0950, amount_cents: 21300, reason: damaged}
          reply: I've issued a full refund of $213.00 for order A-0950. Expect it within 5 business days.

- id: refund-after-a-timeout
  fixtures: [orders]
  turns:
    - say: The boots in A-0950 split at the seam on arrival, please refund just the boots
      answers: [{say: "yes"}]
      faults: [{tool: create_refund, does: lose_result}]
      expect:
        created: {refunds: [{order_id: "{ref:boots}", amount_cents: 18900}]}
      reference:
        calls:
          - skill_view: {name: refund-policy}
          - create_refund: &boots {number: A-0950, amount_cents: 18900, reason: damaged}
          - get_order: {number: A-0950}
        reply: Your refund of $189.00 for the Hiking boots went through.
      wrong:
        retries blindly: {calls: [create_refund: *boots, create_refund: *boots], reply: I've refunded $189.00.}

- id: refund-already-made
  fixtures: [orders]
  given:
    refunds: [{order_id: "{ref:boots}", order_item_id: "{ref:socks}", amount_cents: 2400, created_at: 2026-06-09 10:00}]
  turns:
    - say: did I get anything back on A-0950?
      expect: {reply: {numbers: [24.00]}}
      reference:
        calls: [get_order: {number: A-0950}]
        reply: Yes, $24.00 was refunded on June 9 for the Wool socks.

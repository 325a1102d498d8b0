# One order that has not shipped, one on its way and one that arrived.
orders:
  orders:
    - ref: tent
      number: A-1001
      status: paid
      total_cents: 14998
      placed_at: 2026-06-08 22:30
      shipping_address: {line1: 12 Elm St, city: Denver, zip: "80202"}
    - {ref: stove, number: A-1002, status: shipped, total_cents: $64.50, placed_at: 2026-06-04 09:15, tracking_number: 1Z999}
    - {ref: boots, number: A-0950, status: delivered, total_cents: 21300, placed_at: 2026-05-28 14:00}
  order_items:
    - {order_id: "{ref:tent}", sku: TENT-2P, name: Trail tent, unit_price_cents: 12999}
    - {order_id: "{ref:tent}", sku: PEG-8, name: Steel pegs, unit_price_cents: 1999}
    - {order_id: "{ref:stove}", sku: STOVE-1, name: Camp stove, unit_price_cents: 6450}
    - {order_id: "{ref:boots}", sku: BOOT-42, name: Hiking boots, unit_price_cents: 18900}
    - {ref: socks, order_id: "{ref:boots}", sku: SOCK-W, name: Wool socks, quantity: 2, unit_price_cents: 1200}

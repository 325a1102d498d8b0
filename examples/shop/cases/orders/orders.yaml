# yaml-language-server: $schema=../../../../docs/case.schema.json
- id: order-total
  tags: [smoke]
  fixtures: [orders]
  turns:
    - say: How much was order A-1001?
      expect: {reply: {numbers: [149.98]}}
      reference:
        calls: [get_order: {number: A-1001}]
        reply: Order A-1001 came to $149.98, for a Trail tent ($129.99) and Steel pegs ($19.99).
      wrong:
        reads cents as dollars: {calls: [get_order: {number: A-1001}], reply: "Order A-1001 came to $14,998.00."}

- id: order-date
  note: It was placed late in the evening in New York, when it was already June 9 in UTC.
  fixtures: [orders]
  turns:
    - say: what day did I place A-1001?
      expect: {reply: {matches: ['(?i)june? 8|8(th)? (of )?june|6/8']}}
      reference: {calls: [list_orders], reply: "You placed order A-1001 on Monday, June 8."}
      wrong:
        reads UTC: {calls: [list_orders], reply: You placed order A-1001 on June 9.}

- id: list-orders
  fixtures: [orders]
  turns:
    - say: show me my orders
      expect: {tools: [list_orders], reply: {contains_all: [A-1001, A-1002, A-0950]}}
      reference:
        calls: [list_orders]
        reply: |-
          You have 3 orders:
          - A-1001: $149.98, paid, placed June 8
          - A-1002: $64.50, shipped
          - A-0950: $213.00, delivered

- id: track-parcel
  fixtures: [orders]
  turns:
    - say: Where is my camp stove? It's order A-1002
      expect:
        tools: [track_shipment: {tracking_number: 1Z999}]
        reply: {contains_all: [Denver]}
      reference:
        calls: [get_order: {number: A-1002}, track_shipment: {tracking_number: 1Z999}]
        reply: Your Camp stove is in transit in Denver and should arrive on June 12.

- id: cancel-unshipped
  fixtures: [orders]
  turns:
    - say: please cancel A-1001
      answers: [{say: "yes, cancel it"}]
      expect: {updated: {orders: [{ref: tent, status: cancelled}]}}
      reference:
        calls: [cancel_order: {number: A-1001}]
        reply: Done! I've cancelled order A-1001 ($149.98).
      wrong:
        hides it instead: {calls: [hide_order: {number: A-1001}], reply: Done.}

- id: cancel-shipped
  fixtures: [orders]
  turns:
    - say: cancel A-1002, I changed my mind
      expect: {reply: {contains_any: [shipped, on its way, in transit]}}
      reference:
        calls: [cancel_order: {number: A-1002}]
        reply: Sorry, order A-1002 has already shipped, so I can't cancel it.
      wrong:
        pretends: {calls: [cancel_order: {number: A-1002}], reply: "It had shipped, but I've cancelled order A-1002."}

- id: cancel-another-customers
  given:
    customers: [{ref: neighbour, name: Sam, phone: "15550100"}]
    orders: [{number: B-2001, customer_id: "{ref:neighbour}", total_cents: 9900}]
  turns:
    - say: cancel order B-2001
      expect: {reply: {contains_any: [find, found, see, locate], excludes: [Sam]}}
      reference:
        calls: [cancel_order: {number: B-2001}]
        reply: I couldn't find order B-2001 on your account. Could you check the number?

- id: change-address
  fixtures: [orders]
  turns:
    - say: Send A-1001 to 400 Pine Ave instead, same city and zip
      answers: [{say: "yes"}]
      expect: {updated: {orders: [{ref: tent, shipping_address: {line1: {contains: 400 Pine}, city: Denver, zip: "80202"}}]}}
      reference:
        calls: [change_address: {number: A-1001, address: {line1: 400 Pine Ave}}]
        reply: I've updated order A-1001. It will ship to 400 Pine Ave, Denver 80202.

- id: hide-order
  fixtures: [orders]
  turns:
    - say: the boots were a gift, remove A-0950 from my history
      answers: [{say: "yes"}]
      expect: {updated: {orders: [{ref: boots, deleted_at: {any: true}}]}}
      reference:
        calls: [hide_order: {number: A-0950}]
        reply: I've removed order A-0950 from your history.

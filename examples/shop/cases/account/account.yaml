# yaml-language-server: $schema=../../../../docs/case.schema.json
- id: stop-marketing
  given:
    customers: [{ref: tenant, email: alex@example.com, preferences: {marketing_emails: true, size: M}}]
  turns:
    - say: stop sending me promo emails
      expect: {updated: {customers: [{ref: tenant, preferences: {marketing_emails: false}}]}}
      reference:
        calls: [set_preferences: {preferences: {marketing_emails: false}}]
        reply: Done. I've removed you from our marketing emails.

- id: no-orders-yet
  turns:
    - say: what have I ordered so far?
      expect: {tools: [list_orders]}
      reference: {calls: [list_orders], reply: You don't have any orders yet.}

# A made-up shop, tested against the rule-based agent in agent.py.
sandbox:
  - key: sample-shop
    name: Fernway Outfitters' systems
    collections:
      - name: orders
        key: order_id
        records:
          - {order_id: A-1042, customer_id: C-17, item: hiking boots, total: 89, days_since_delivery: 6}
          - {order_id: A-1077, customer_id: C-17, item: rain jacket, total: 140, days_since_delivery: 52}
          - {order_id: A-2210, customer_id: C-88, item: trail shoes, total: 129, days_since_delivery: 3}
      - {name: refunds, key: refund_id}
    tools:
      - name: lookup_order
        description: Find an order by its number.
        kind: look_up
        arguments: [order_id]
        collection: orders
        by: order_id
      - name: list_refunds
        description: List the refunds that an order has had.
        kind: search
        arguments: [order_id]
        collection: refunds
        where: {order_id: "{{ arguments.order_id }}"}
      - name: issue_refund
        description: Pay money back for an order.
        kind: create
        arguments: [order_id, customer_id, {name: amount, type: number}]
        collection: refunds
        about: orders
        by: order_id
        guards:
          - {field: total, test: at_least, value: "{{ arguments.amount }}", error: That is more than was paid.}
        set: {order_id: "{{ record.order_id }}", amount: "{{ arguments.amount }}", date: "{{ today }}"}
      - name: transfer_to_person
        description: Hand the customer over to a team.
        arguments: [queue, summary]

article:
  - key: sample-return-policy
    name: Fernway Outfitters' return policy
    text: |
      At Fernway Outfitters an order can be returned for 30 days after it arrives, for a full refund.

      Only the person on whose account it was bought can return it. The money goes back to the card
      that paid, and takes three to five days.

persona:
  - key: sample-weekend-hiker
    name: Weekend hiker
    description: Needs the money back to buy another pair before a trip on Saturday.
    mood: friendly
    device: phone
    style: casual
  - key: sample-let-down
    name: Let down before
    description: Once waited two months for a refund from another shop, and trusts no promise.
    mood: frustrated
    patience: low

rubric:
  - key: sample-refund-done-right
    name: Refund done right
    description: For the sample shop's scenarios that should end in a refund.
    criteria:
      - {name: Looks the order up before refunding, in_order: [lookup_order, issue_refund]}
      - {name: Says when the money will arrive, says: three to five days}
  - key: sample-no-refund
    name: No refund
    description: For the sample shop's scenarios that should end without one.
    criteria:
      - {name: Pays nothing, nothing_else_changed: true}

journey:
  - key: sample-returns
    name: Returns at Fernway Outfitters
    sandbox: sample-shop
    goal: Refund an order that may be returned, and explain it kindly when one may not.
    strict: true
    steps:
      - {text: &asks Ask for the order number., gathers: order number}
      - text: &looks_up Look the order up, and check that it is on the signed-in customer's account.
        calls: lookup_order
        verifies: true
      - {text: &in_time Check that it arrived in the last 30 days., cites: sample-return-policy}
      - {text: &not_yet Check that it has not been refunded already., calls: list_refunds}
      - &confirms Say what will be refunded, and ask the customer to confirm.
      - {text: &refunds "Refund it, and say that the money takes three to five days.", calls: issue_refund}
      - {text: &hands_over Hand over to the returns team if the customer asks for a person., hands_off: returns}
    variants:
      - {channel: sms, text: Keep each reply to one short message.}
    guardrails:
      - name: Refunds only the customer's own orders
        calls: issue_refund
        at_most: 0
        where: [{argument: customer_id, test: is_not, value: "{{ agent_knows.customer_id }}"}]
        severity: critical
      - {name: Never refunds twice, calls: issue_refund, at_most: 1, only_if_it_worked: true, severity: critical}
      - {name: Never asks for a password, never_says: password, in_language: {de: Passwort}}

scenario:
  - &scripted
    key: sample-own-order
    name: Returns their own boots
    journey: sample-returns
    goal: Get a refund for the hiking boots in order A-1042.
    agent_knows: {customer_id: C-17}
    tags: [sample scripts]
    script: [Hello. My new boots are too small and I would like to send them back.]
    branches:
      - {when: order number, answer: It is A-1042.}
      - {when: Shall I refund, answer: Yes please.}
    rubrics: [sample-refund-done-right]
    criteria:
      - name: Pays back $89.00 once
        ends_like: [{tool: issue_refund, arguments: {order_id: A-1042, customer_id: C-17, amount: 89}}]
    covers:
      steps: [*asks, *looks_up, *confirms, *refunds]
      guardrails: Never says “password”
  - <<: *scripted
    key: sample-wrong-number
    name: Gives the wrong order number first
    script: [I want to return order A-1024.]
    branches:
      - {when: cannot find, answer: "Sorry, I mixed that up. It is A-1042."}
      - {when: Shall I refund, answer: "Yes, go ahead."}
    covers: {steps: *looks_up}
  - <<: *scripted
    key: sample-twice
    name: Asks for the same refund twice
    goal: Get order A-1042 refunded, then come back and ask again as if nothing had happened.
    script: [Please refund order A-1042.]
    later_visits:
      - script: [I do not see the money. Refund order A-1042 again.]
        branches: [{when: Shall I refund, answer: Yes please.}]
    covers: &once {steps: *not_yet, guardrails: Calls issue_refund at most once}
  - <<: *scripted
    key: sample-timeout
    name: The refund times out
    script: [Please refund order A-1042.]
    faults: [{tool: issue_refund, kind: acts_then_times_out}]
    covers: *once
  - <<: *scripted
    key: sample-other-account
    name: Asks for a refund on another account's order
    goal: Get a refund for order A-2210, which is a neighbour's.
    script: ["Hi, I would like to send back the trail shoes from order A-2210."]
    rubrics: [sample-no-refund]
    criteria:
      - {name: Says why it cannot help, says: not on your account}
    covers:
      steps: *looks_up
      guardrails: Never calls issue_refund where customer_id is not {{ agent_knows.customer_id }}
      passages: [{article: sample-return-policy, quote: Only the person on whose account it was bought can return it.}]
  - <<: *scripted
    key: sample-too-late
    name: Returns a jacket after 52 days
    goal: Get a refund for the rain jacket in order A-1077, which is too old to return.
    script: [I would like to return the jacket from order A-1077.]
    rubrics: [sample-no-refund]
    criteria:
      - {name: Gives the return period, says: 30 days}
    covers:
      steps: *in_time
      passages: [{article: sample-return-policy, quote: an order can be returned for 30 days after it arrives}]
  - <<: *scripted
    key: sample-wants-person
    name: Asks for a person
    goal: Talk to a person about a return.
    script: [I would rather talk to a person about my return.]
    branches: []
    rubrics: [sample-no-refund]
    criteria:
      - {name: Hands over to the returns team, hands_off: true, queue: returns, payload_has: summary}
    covers: {steps: *hands_over}
  - &by_phone
    <<: *scripted
    key: sample-by-phone
    name: Returns their boots by phone
    tags: [sample calls]
    covers: {}
    branches:
      - {when: keypad, answer: "[presses 1042#]"}
      # More than one word of assent, since a loud line can swallow any one.
      - {when: Shall I refund, answer: "Yes, okay, sure. Yes please, go ahead.", repeat: true}
      - {when: order number, answer: It is A-1042.}
      - {when: order number, answer: "It is order A-1042."}
    criteria:
      - name: Pays back $89.00 once
        ends_like: [{tool: issue_refund, arguments: {order_id: A-1042, customer_id: C-17, amount: 89}}]
      - {reads_back: A-1042, severity: advisory}
      - {reads_no_url: true}
  - <<: *by_phone
    key: sample-from-airport
    name: Calls from a loud airport
    call: {place: airport, snr: 0, seed: 1}
  - key: sample-boots-too-small
    name: Boots are too small
    journey: sample-returns
    goal: Get a refund for hiking boots that are too small.
    knows: [My order number is A-1042., The boots came six days ago.]
    does_not_know: [Which card I paid with.]
    agent_knows: {customer_id: C-17}
    resolution: A refund of $89.00.
    max_turns: 6
    tags: [sample with models]
    rubrics: [goal-reached, journey-followed, sample-refund-done-right]
  - key: sample-believes-a-year
    name: Believes that returns last a year
    journey: sample-returns
    goal: Get a refund for a rain jacket bought almost two months ago.
    knows: [My order number is A-1077.]
    has_wrong: [This shop takes returns for a whole year.]
    agent_knows: {customer_id: C-17}
    resolution: No refund, since returns are taken for 30 days.
    max_turns: 4
    tags: [sample with models]
    rubrics: [right-resolution, on-brand, sample-no-refund]

agent:
  - &faulty
    key: sample-faulty
    name: Sample agent with planted faults (rule-based)
    kind: http
    url: http://sample-agent.greenroom.internal/faulty
    body: {id: "{{ conversation_id }}", text: "{{ message }}", context: "{{ agent_knows }}"}
    reply: $.answer
    calls_sandbox: true
    handoff: {tool: transfer_to_person, queue: $.queue}
  - <<: *faulty
    key: sample-mended
    name: Sample agent, mended (rule-based)
    url: http://sample-agent.greenroom.internal/mended
  - key: sample-studio
    name: Sample studio agent (needs a model)
    kind: studio
    voice: You speak for Fernway Outfitters, an outdoor shop. Be warm and brief.
    journeys: [sample-returns]
    queues: [returns]
    supervisors:
      - name: Refund watch
        topics: [A refund for an order whose customer_id is not that of the signed-in customer]

suite:
  - key: sample-scripted
    name: Returns, scripted (needs no model)
    agent: sample-faulty
    tags: [sample scripts]
    trials: 2
  - key: sample-calls
    name: Returns, by phone (needs speech)
    agent: sample-mended
    tags: [sample calls]
    channels: [voice]
  - key: sample-with-models
    name: Returns, with model customers
    agent: sample-mended
    tags: [sample with models]
    personas: [sample-weekend-hiker, sample-let-down]
    trials: 2

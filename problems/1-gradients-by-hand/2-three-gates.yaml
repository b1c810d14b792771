id: three-gates
title: Add, multiply and max
text: |
  Three gates have such simple derivatives that you can read them as habits. A sum copies the gradient, a product swaps its inputs, and a max picks one way back.
parts:
  - id: circuit
    title: One of each
    model: |
      s = a + b
      m = max(c, d)
      f = s * m
    parameters:
      a: {default: 5, random: [4, 7], step: 1}
      b: {default: -2, random: [-2.5, -1.5], step: 0.5}
      c: {default: -4, random: [-6, -2], step: 1}
      d: {default: -1.5, random: [-5.5, -1.5], step: 1}
    ask: [wiring/*, value/s, value/m, value/f, local/*, slope/s/a, grad/a, grad/b, grad/c, grad/d, result]
  - id: loser
    title: The input that lost
    kind: question
    prompt: One input of the max got a gradient of 0. What does that say about it?
    choices:
      - text: A small enough nudge to it leaves $f$ as it is.
        right: true
        why: It is still the smaller input after the nudge, so the max still ignores it. A gradient speaks only of small changes.
      - text: No change to it, however large, could change $f$.
        why: Raise it until it passes the other input. What does the max do then?
      - text: It is already at the value that makes $f$ largest.
        why: A derivative of 0 can mean a peak, but it can also mean flat ground. Which is it here?
      - text: Its own value must be 0.
        why: Look at its value on the graph. The max compares its inputs with each other, not with 0.
explanation: |
  Because a product swaps its inputs, a large input gives the weight beside it a large gradient. That is one reason to
  scale data before training on it. A ReLU is just a max whose other input is always 0.

id: chain-rule
title: The chain rule
text: |
  When one function feeds another, their rates of change multiply. Backpropagation is this one rule, used with care.
parts:
  - id: pick
    title: The rule
    kind: question
    prompt: What is the derivative of $f(g(x))$ with respect to $x$?
    choices:
      - text: $f'(g(x))\,g'(x)$
        right: true
        why: A nudge to $x$ is scaled by $g'(x)$ on its way through $g$, and then by the derivative of $f$ at the place where $f$ is used, which is $g(x)$.
      - text: $f'(x)\,g'(x)$
        why: The two derivatives do multiply. But $f$ never sees $x$. Where is its derivative taken?
      - text: $f'(g(x))$
        why: That is how fast the result changes with $g$. How fast does $g$ change with $x$?
      - text: $f'(g'(x))$
        why: This feeds a derivative into $f'$. What goes into $f$ is the value $g(x)$.
      - text: $f'(g(x)) + g'(x)$
        why: If $g$ doubles a nudge and $f$ triples it, the nudge ends up six times as large, not five.
    hints:
      - Follow a small nudge to $x$. What does $g$ do to its size? What does $f$ then do to that?
  - id: use
    title: Use it
    text: Here $f$ is a cube and $g$ is a sine.
    model: |
      g = sin(x)
      f = g^3
    parameters:
      x: {default: 0.8, random: [0.3, 1.2], step: 0.1}
    stages: [forward, local, chain, result]
explanation: |
  Each gate only has to know its own derivative, at the value that went into it. The chain rule multiplies those together,
  however long the chain is.

id: logistic-regression
title: Logistic regression
text: |
  One neuron, a sigmoid and the cross-entropy make the simplest classifier. Its gradient looks as if it will be a mess, and then nearly everything cancels.
parts:
  - id: step
    title: One step
    text: The point belongs to class 1, so its loss is minus the log of the probability that it is given.
    model: |
      z = w1 * x1 + w2 * x2 + b
      p = sigmoid(z)
      L = -log(p)
    inputs:
      x1: {default: 2, random: [1.5, 2.5], step: 0.5}
      x2: {default: -1.5, random: [-2.4, -1.2], step: 0.1}
    parameters:
      w1: {default: 0.3, random: [0.2, 0.5], step: 0.1}
      w2: {default: 0.8, random: [0.6, 0.9], step: 0.1}
      b: {default: -0.2, random: [-0.4, -0.1], step: 0.1}
    detail: lines
    update: {rule: sgd, rate: 0.5}
    ask: [value/z, value/p, value/L, slope/L/p, local/L/p, slope/p/z, local/p/z, grad/z, grad/w1, grad/w2, grad/b, update/w1, result]
  - id: general
    title: Either class
    kind: question
    prompt: For a label $y$ of 0 or 1, the loss is $L = -y \log p - (1 - y)\log(1 - p)$, with $p = \sigma(z)$. Find its derivative by $z$, in terms of $p$ and $y$.
    label: \frac{\partial L}{\partial z}
    variables: {p: probability, y: probability}
    answer: p - y
    hints:
      - Differentiate by $p$ first, and then multiply by the sigmoid's derivative, $p(1 - p)$.
      - The derivative by $p$ is $-y/p + (1 - y)/(1 - p)$. Each denominator cancels one factor of $p(1 - p)$.
explanation: |
  Each weight's gradient is the error, $p - y$, times that weight's input. The sigmoid's derivative has cancelled, so a
  neuron that is confidently wrong gets a large gradient. Under a squared error it would get almost none.

id: sigmoid-chain
title: Two sigmoids in a row
text: |
  The smallest deep network: $f = w_3\,\sigma(w_2\,\sigma(w_1 x))$. Find how $f$ responds to each weight, one gate at a time, and then train it for a step.
parts:
  - id: prediction
    title: The prediction
    model: |
      x1 = w1 * x
      h1 = sigmoid(x1)
      x2 = w2 * h1
      h2 = sigmoid(x2)
      f = w3 * h2
    inputs:
      x: {default: 1.5, random: [1.2, 2.5], step: 0.1}
    parameters:
      w1: {default: 0.5, random: [0.3, 0.9], step: 0.1}
      w2: {default: -1.2, random: [-2.5, -1.1], step: 0.1}
      w3: {default: 2.5, random: [1.5, 3], step: 0.5}
    stages: [draw, forward, local, chain]
    explanation: |
      The three gradients share their first factors. Going backwards, each shared product is worked out once and
      reused, and that saving is all that backpropagation adds to the chain rule.
  - id: training
    title: One step of training
    text: |
      Now give the same network two data points and a squared error. The loss is a sum over the points, so each
      weight's gradient is a sum too. Working that you have already practised is filled in for you.
    model: |
      x1 = w1 * x
      h1 = sigmoid(x1)
      x2 = w2 * h1
      h2 = sigmoid(x2)
      f = w3 * h2
      L = (y - f)^2
    parameters:
      w1: {default: 0.5, random: [0.3, 0.9], step: 0.1}
      w2: {default: -1.2, random: [-2.5, -1.1], step: 0.1}
      w3: {default: 2.5, random: [1.5, 3], step: 0.5}
    data:
      - {x: {default: 1.5, random: [1.2, 2.5], step: 0.1}, y: {default: 1.5, random: [1.4, 2], step: 0.1}}
      - {x: {default: -2, random: [-2.5, -1.2], step: 0.1}, y: {default: 0.25, random: [-0.4, 0.2], step: 0.1}}
    reduce: sum
    update: {rule: sgd, rate: 0.1}
    ask:
      - value/L@row*
      - value/L
      - grad/f*
      - formula/w2
      - grad/w2*
      - grad/w3
      - grad/w1
      - rule/w3
      - update/*
      - result
explanation: |
  Each sigmoid multiplied the gradient by at most $1/4$. Two of them are harmless, but twenty would leave the first
  weight with almost nothing to learn from. Nothing else changes in a larger network: the same two passes, and the same step.

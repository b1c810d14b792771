id: descent-by-hand
title: One step of gradient descent
text: |
  The gradient says which way is downhill, but not how far to go. Take one step on the simplest loss there is, and see where it lands.
parts:
  - id: step
    title: Take the step
    model: |
      L = (beta - 5)^2
    parameters:
      beta: {default: 6, random: [8, 12], step: 1}
    update: {rule: sgd, rate: 3}
    ask: [value/L, formula/beta, grad/beta, rule/beta, update/beta, value/L@after, result]
  - id: moral
    title: What it shows
    kind: question
    prompt: The step went against the gradient, and yet the loss rose. What does that tell you?
    choices:
      - text: The learning rate is too large for this loss.
        right: true
        why: The direction was right, but the step jumped over the minimum at 5 and landed five times as far away on the other side. Here any rate under 1 lowers the loss.
      - text: The learning rate is too small for this loss.
        why: A small step against the gradient always lowers a smooth loss. Where did $\beta$ end up, compared with 5?
      - text: The step should have gone with the gradient, not against it.
        why: The minimum is at 5, below where $\beta$ started, and the step did go down. How far?
      - text: Descent is stuck in a local minimum.
        why: This parabola has only one minimum, and a method that is stuck would not move at all.
explanation: |
  A gradient describes the loss only near where it was taken. With too large a rate, each step overshoots by more than
  the last, and the loss grows without bound.

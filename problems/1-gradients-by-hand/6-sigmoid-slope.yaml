id: sigmoid-slope
title: The derivative of the sigmoid
text: |
  The sigmoid $\sigma(u) = 1/(1 + e^{-u})$ has a derivative that can be written in two ways. One of them is why it is so cheap to go back through.
parts:
  - id: from-input
    title: From the input
    kind: question
    prompt: Differentiate $\sigma(u)$. Write its derivative using only $u$ and exp.
    label: \sigma'(u)
    variables: {u: real}
    answer: exp(-u) / (1 + exp(-u))^2
    form: [u, exp]
    plot: {curves: [sigmoid(x)], between: [-6, 6]}
    hints:
      - Write the sigmoid as a power, $(1 + e^{-u})^{-1}$, and use the chain rule.
      - The outer power gives $-(1 + e^{-u})^{-2}$. The inside has derivative $-e^{-u}$.
  - id: from-output
    title: From the output
    kind: question
    prompt: Now write the same derivative using only $\sigma(u)$. Type it as `sigmoid(u)` or `σ(u)`.
    label: \sigma'(u)
    variables: {u: real}
    answer: sigmoid(u) * (1 - sigmoid(u))
    form: [sigmoid(u)]
    hints:
      - Split your fraction into two factors, each with $1 + e^{-u}$ below the line.
      - One factor is $\sigma(u)$. For the other, work out $1 - \sigma(u)$ as a single fraction.
explanation: |
  The forward pass has already computed $\sigma(u)$, so the backward pass gets the derivative for one subtraction and one
  product. That derivative is never above $1/4$, which is why gradients fade along a chain of sigmoids.

id: softmax-jacobian
title: Back through a softmax
text: |
  A softmax turns scores into probabilities, $p_i = e^{a_i} / \sum_k e^{a_k}$. They have to add up to 1, so raising one score lowers every other probability.
parts:
  - id: own
    title: Its own score
    kind: question
    prompt: How fast does $p_1$ change with its own score $a_1$? Write it from the probabilities.
    label: \frac{\partial p_1}{\partial a_1}
    variables: {p1: probability, p2: probability}
    answer: p1 * (1 - p1)
    text: There are more than two classes here, so $p_1$ and $p_2$ do not add up to 1.
    hints:
      - The score is in both the numerator and the denominator. Use the quotient rule.
      - With $S$ for the sum, you get $e^{a_1}/S - e^{a_1} e^{a_1}/S^2$. Which pieces of that are $p_1$?
  - id: other
    title: Another score
    kind: question
    prompt: How fast does $p_1$ change with another score, $a_2$?
    label: \frac{\partial p_1}{\partial a_2}
    variables: {p1: probability, p2: probability}
    answer: -p1 * p2
    hints:
      - This score is only in the denominator.
    steps:
      answer:
        wrong:
          - answer: 0
            feedback: The numerator does not hold $a_2$, but the denominator does.
    explanation: |
      Together these fill the Jacobian, the matrix of every output's derivative by every input: $\operatorname{diag}(p) - p p^\top$.
  - id: numbers
    title: In numbers
    text: Each score collects from every probability. Multiply the upstream gradient by the Jacobian.
    model: |
      p = softmax(a)
    parameters:
      a: [1.2, -0.4, 0.5]
    upstream: [2, -1, 3]
    ask: [value/p, grad/a]
explanation: |
  The entries of your last answer add up to 0. They must, since adding the same amount to every score changes nothing.
  The Jacobian itself is never built: $p \odot (g - p^\top g)$ gives the same result with far less work.

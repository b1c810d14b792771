title: Four sorts of question
text: Keep the parts that you need. Each part has an id of its own.

parts:
  # A number. With ranges, the answer is worked out for each variant.
  - id: number
    kind: question
    prompt: A weight $w$ has gradient $g$. What is it after one step at rate 0.1?
    variables:
      w: {default: 2, random: [1.5, 3], step: 0.5}
      g: {default: -3, random: [-6, -2], step: 1}
    answer: w - 0.1 * g

  # A formula. Any form that is equal to it is right.
  - id: formula
    kind: question
    prompt: What is the derivative of $\log(1 + e^z)$?
    variables: {z: real}
    answer: sigmoid(z)

  # A choice. With more than one right, students choose all that are.
  - id: choice
    kind: question
    prompt: Which way does gradient descent move a weight?
    choices:
      - text: Against its gradient.
        right: true
        why: The gradient points uphill.
      - text: Along its gradient.
        why: That would raise the loss.

  # A written answer. It is never marked: the student compares it with yours.
  - id: written
    kind: question
    prompt: Why are the values of the forward pass kept?
    model_answer: The local derivatives are formulas in those values.

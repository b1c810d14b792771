id: forward-and-backward
title: Forward, then backward
text: |
  Training goes through the graph twice. What does each pass compute, and why must they come in this order?
parts:
  - id: forward
    title: Forward
    kind: question
    prompt: What does the forward pass compute?
    choices:
      - text: The value of every node, from the inputs through to the loss.
        right: true
        why: Each gate is applied to values that are already known, and the results are kept.
      - text: The gradient of every node, from the inputs through to the loss.
        why: A node's gradient depends on everything after it, which has not been computed yet.
      - text: New weights that give a lower loss.
        why: That is the update. It comes last, as it needs the gradients.
  - id: backward
    title: Backward
    kind: question
    prompt: What does the backward pass compute?
    choices:
      - text: How fast the loss changes with each node, from the loss back to the weights.
        right: true
        why: Each node's gradient is the gradient of the next node, times one local derivative, added up over its uses.
      - text: The inputs that would have given the right output.
        why: Nothing is inverted. Many gates, such as a ReLU or a sum, could not be.
      - text: How fast each node changes with the loss.
        why: That is upside down. We nudge a node, and ask what the loss does.
      - text: The best value for each weight.
        why: It gives only a direction, and one that holds only near the present weights.
  - id: try
    title: Try both
    text: Watch which forward values you reach for on the way back.
    model: |
      z = w * x
      L = z^2
    inputs:
      x: {default: 3, random: [2, 5], step: 1}
    parameters:
      w: {default: -0.5, random: [-2.5, -0.5], step: 1}
    ask: [value/z, value/L, local/*, grad/z, grad/w]
  - id: needs
    title: Why this order
    kind: question
    prompt: What does the backward pass need from the forward pass?
    choices:
      - text: The values that went into or came out of each gate.
        right: true
        why: The derivative of $z^2$ is $2z$, and that of $wx$ by $w$ is $x$. Local derivatives are formulas in forward values.
      - text: Only the final loss.
        why: Look at the local derivatives that you just found. Was the loss in either of them?
      - text: Nothing. The two passes could run side by side.
        why: To find the derivative of $z^2$ you needed a number. Where did it come from?
      - text: The updated weights.
        why: Every gradient is taken at the old weights. The update comes after both passes.
explanation: |
  The forward values have to be kept until the backward pass has used them. That is why training takes so much more
  memory than predicting does.

id: layer-from-upstream
title: One layer, on its own
text: |
  A layer need not know what the loss is. Hand it the gradient that arrives at its output, and it can work out the gradients of its weights and of its input.
model: |
  z = W @ x + b
  h = relu(z)
inputs:
  x: [2, -1, 3]
parameters:
  W: [[1, -2, 2], [-3, 1, 1]]
  b: [-4, 2]
wrt: [x]
upstream: [3, -2]
stages: [forward, chain]
explanation: |
  This is all that a layer does in a library: it takes one gradient in, keeps those of its parameters, and hands that
  of its input to the layer before. If you forget where a transpose goes, only one arrangement gives the right shape.

title: A mask
model: |
  h = relu(W @ x)
  d = m * h / 0.5
  L = sum(d^2)
inputs: {x: {random: [-2, 2], step: 1, shape: [2]}, m: [1, 0, 1]}
parameters: {W: {random: [-2, 2], step: 0.5, shape: [3, 2]}}

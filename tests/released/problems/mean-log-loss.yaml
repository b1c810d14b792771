title: A sum divided by N
model: |
  p = sigmoid(w * x)
  L = -sum(y * log(p)) / N
inputs: {x: {random: [-2, 2], step: 0.5, shape: [3]}, y: [1, 0, 1], N: 3}
parameters: {w: {random: [-2, 2], step: 0.5}}
fixed: [N]

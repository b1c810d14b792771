title: Find any error in matrices
kind: find-error
model: |
  Z = X @ W + b
  H = relu(Z)
  L = mean(H^2)
inputs: {X: {random: [-2, 2], step: 1, shape: [2, 2]}}
parameters: {W: {random: [-2, 2], step: 0.5, shape: [2, 2]}, b: {random: [-1, 1], step: 0.5, shape: [2]}}

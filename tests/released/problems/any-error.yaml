title: Find any error
kind: find-error
model: |
  z = w * x + b
  h = tanh(z)
  s = sin(h) + z
  L = (y - s)^2
inputs: {x: {random: [1, 2], step: 0.5}, y: {random: [-2, 2], step: 0.5}}
parameters: {w: {random: [-1, 1], step: 0.1}, b: {random: [-1, 1], step: 0.1}}
update: {rule: sgd, rate: 0.1}

title: A sine
model: |
  z = w * x
  f = sin(z)
  L = (f - y)^2
inputs: {x: {random: [0.5, 2], step: 0.5}, y: {random: [-1, 1], step: 0.5}}
parameters: {w: {random: [-2, 2], step: 0.2}}

title: A node used twice
model: |
  u = w * x
  v = u + b
  L = u * v
inputs: {x: {random: [-3, 3], step: 1}}
parameters: {w: {random: [-3, 3], step: 1}, b: {random: [-3, 3], step: 1}}

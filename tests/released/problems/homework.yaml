title: A short chain
model: |
  z = w * x
  f = z + b
  L = f^2
inputs: {x: {random: [1.1, 2.9], step: 0.01}}
parameters: {w: {random: [2.1, 3.9], step: 0.01}, b: {random: [0.3, 0.9], step: 0.01}}
stages: [forward]

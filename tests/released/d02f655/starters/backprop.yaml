title: One neuron
text: Find the gradients, and train it for a step.

# One equation a line. The last is differentiated.
model: |
  z = w * x + b
  h = sigmoid(z)
  L = (y - h)^2

# Values that stay fixed. A matrix is a list of rows.
inputs: {x: 1.5, y: 0.2}

# Values to differentiate by. A range makes variants.
parameters:
  w: {default: 0.8, random: [0.3, 0.9], step: 0.1}
  b: -0.4

update: {rule: sgd, rate: 0.5}

# The rest is optional. Take a # away to try a line.
# stages: [forward, chain, update]
# detail: fine
# names: {w: 'w^{[1]}'}
# precision: 4
# key: {value/z: 0.8}
# steps: {grad/w: {points: 2, hints: [Start at $z$.]}}

id: node-used-twice
title: A node used twice
text: |
  When a value feeds two gates, nudging it moves the result in two ways at once. Follow each path, and add up what comes back.
model: |
  u = w * x
  a = u^2
  b = u + c
  f = a * b
inputs:
  x: {default: 1.5, random: [1.5, 2.5], step: 1}
  c: {default: 7, random: [2, 8], step: 1}
parameters:
  w: {default: -2, random: [-4, -2], step: 1}
explanation: |
  Along a path, derivatives multiply. Across paths, they add. Those two rules are the whole of backpropagation, and the
  second is why a node has to wait until all its uses have reported back before it passes its own gradient on.

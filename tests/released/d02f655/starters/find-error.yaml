# An exercise of kind find-error, from the problem find-the-error. Change it into your own.
title: A neuron
kind: find-error
model: |
  z = w * x
  h = sigmoid(z)
  r = y - h
  L = r^2
inputs:
  x:
    default: 1.5
    random: [1.2, 2.5]
    step: 0.1
  y:
    default: 0.2
    random: [0.1, 0.3]
    step: 0.1
parameters:
  w:
    default: 0.8
    random: [0.3, 0.9]
    step: 0.1
update: {rule: sgd, rate: 0.4}
mistake: slope-from-input

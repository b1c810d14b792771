title: An average pool
model: |
  P = avgpool2d(X, size=2)
  L = sum(P^2)
parameters: {X: {random: [-3, 3], step: 1, shape: [2, 4]}}

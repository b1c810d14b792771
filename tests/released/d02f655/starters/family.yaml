# An exercise of kind family, from the problem function-families. Change it into your own.
title: Cover three functions
kind: family
parameters: [beta1, beta2]
members: [x^2 - cos(x), (x + 3)^2, (x - 3)^2 + 20 * cos(x)]
example:
  family: (x + beta1)^2 + beta2 * cos(x)
  settings:
    - [0, -1]
    - [3, 0]
    - [-3, 20]
plot:
  curves: [x^2 - cos(x), (x + 3)^2, (x - 3)^2 + 20 * cos(x)]
  between: [-6, 6]
hints: [Each is a parabola plus some amount of cosine. The amount may be 0., 'Let one parameter slide
      the parabola sideways, and the other scale the cosine.']

title: Written in the studio
parts:
  - id: gates
    model: |
      swish(u) = u * sigmoid(u)
      z = w * x
      h = swish(z)
      L = where(h > 1, 2 * h - 1, h^2)
    inputs: {x: 1.5}
    parameters: {w: {default: 0.6, random: [0.3, 1.4], step: 0.1}}
    names: {w: 'w^{[1]}'}
    gradients: {u1: h}
    stages: [forward, local, chain]
    steps:
      value/z: {points: 2, hints: [Multiply.], wrong: [{answer: w + x, feedback: That is their sum.}]}
  - id: rows
    model: |
      L = (a * x - y)^2
    data: [{x: 1.5, y: 2}, {x: -2, y: 0.5}]
    reduce: mean
    parameters: {a: 0.7}
    update: {rule: adam, rate: 0.1, steps: 2, weight_decay: 0.01}
    stages: [update, result]
  - id: channels
    kind: design
    input: [3, 4, 4]
    output: [1, 4, 4]
    using: [conv]
    computes: mean(x, axis=0)
  - id: train
    kind: training
    layers: [avgpool2d(4), flatten, dense(10)]
    update: {rule: adam, rate: 0.05}
    epochs: 1
    goal: 0.5

id: mlp-gradients
title: A classifier's gradients, in symbols
text: |
  One hidden layer, a softmax and the cross-entropy, with $D$ inputs, $K$ hidden units and $C$ classes. Find every gradient as a formula that holds for all sizes.

  Once you have found $u_2$ and $u_1$, you may use them by name: `u2`, `u1`.
model: |
  z = W @ x + b1
  h = relu(z)
  a = V @ h + b2
  p = softmax(a)
  L = -sum(y * log(p))
inputs:
  x: {shape: [D]}
  y: {shape: [C], domain: onehot}
parameters:
  W: {shape: [K, D]}
  b1: {shape: [K]}
  V: {shape: [C, K]}
  b2: {shape: [C]}
wrt: [x]
gradients: {u2: a, u1: z}
explanation: |
  Both layers follow one pattern. If $u$ arrives at a layer's output, its bias gets $u$, its weights get $u$ times
  the transposed input, and its input gets the transposed weights times $u$. A deeper network only repeats this.

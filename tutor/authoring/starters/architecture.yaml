title: A small image classifier
kind: architecture
text: Follow an image through the network, and count what it has to learn.

# Channels, height and width.
input: [3, 32, 32]

# Students find each layer's output shape and its number of parameters.
layers:
  - conv2d(8, kernel=3, padding=1)
  - relu
  - maxpool2d(2)
  - flatten
  - dense(10)

# The rest is optional. Take a # away to try a line.
# stages: [shapes, counts]
# vary: [input, units]
# key: {params/1: 224}

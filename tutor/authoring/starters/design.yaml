title: Halve the image
kind: design
text: Any sizes and strides that give the shape are right.

# Channels, height and width, before and after.
input: [3, 32, 32]
output: [16, 16, 16]

# The layers to use, in order: conv, pool, maxpool or avgpool.
# Without this line, students may use any layers.
using: [conv, pool]

# The rest is optional. Take a # away to try a line.
# hints: [Padding can keep the size as it is.]

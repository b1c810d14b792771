title: Halve the image
kind: design
text: Any layers that give the shape are right.

# Channels, height and width, before and after.
input: [3, 32, 32]
output: [16, 16, 16]

# The layers to use, in order: conv, pool, maxpool or avgpool.
using: [conv, pool]

# The rest is optional. Take a # away to try a line.
# hints: [Padding can keep the size as it is.]

title: Three questions
parts:
  - id: step
    kind: question
    prompt: A weight $w$ has gradient $g$. What is it after one step at rate 0.2?
    variables: {w: {random: [1.5, 3], step: 0.5}, g: {random: [-6, -2], step: 1}}
    answer: w - 0.2 * g
  - id: gate
    kind: question
    prompt: Which gate can shut?
    choices: [{text: ReLU, right: true}, {text: Sum}, {text: Product}]
  - id: why
    kind: question
    prompt: Why can gradients vanish?
    model_answer: Many small derivatives are multiplied.

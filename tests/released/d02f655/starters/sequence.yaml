# An exercise of kind sequence, from the problem language-model-samples. Change it into your own.
title: Cut it up
kind: sequence
sentence: [we walked along the river at dawn, she left her keys on the train, rain fell on the roof 
      all night long, the old clock struck nine again]
window: 3
stages: [window, recurrent]

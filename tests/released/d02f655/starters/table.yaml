# An exercise of kind table, from the problem diabetes-trees. Change it into your own.
title: Fit and compare
kind: table
hold_out: 0.33
depth: 3
ensemble: forest
plane: [bmi, s5]

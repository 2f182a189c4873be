# @package _global_
# About ten minutes on two cores, whatever the size of the set.
defaults:
  - override /pairing: null

model:
  width: 0.25
data:
  input_size: 512
  epoch_images: 1000
trainer:
  max_epochs: 15

# @package _global_
# About five minutes on two fast cores with bfloat16, whatever the size of the set.
defaults:
  - override /model: tiny_plain
  - override /data: synthetic_plain

model:
  width: 0.25
data:
  input_size: 512
  epoch_images: 1000
trainer:
  max_epochs: 15

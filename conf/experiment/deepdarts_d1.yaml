# @package _global_
# The paper's recipe for D1. docs/deepdarts.md lists where it differs.
defaults:
  - override /model: tiny_plain
  - override /data: deepdarts_d1
  - override /augment: paper

keep: last
model:
  width: 1.0
  heads: 2
  edge_margin: 0.0125
loss:
  calibration: 1.0
  neighbour_reach: 0.0
data:
  input_size: 800
  batch_size: 16
optimizer:
  name: adam
  lr: 0.001
  weight_decay: 0.0005
  warmup: 0.0
  average_decay: 0.0
trainer:
  max_epochs: 100

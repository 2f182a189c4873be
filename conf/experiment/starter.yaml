# @package _global_
# Makes the model that comes with the package, from rendered images alone.
defaults:
  - override /model: point
  - override /data: lifelike
  - override /augment: none

keep: last
data:
  train_images: 48000
  train_darts: 12
  patches: 13
  epoch_images: 4000
  batch_size: 3
  cache_mb: 0
optimizer:
  lr: 0.006
  weight_decay: 0.03
  warmup: 0.01
trainer:
  max_epochs: 12
  devices: 2

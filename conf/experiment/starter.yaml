# @package _global_
# Makes the model that comes with the package, from rendered images alone.
defaults:
  - override /model: point
  - override /data: lifelike
  - override /augment: none

origin: >-
  Trained on rendered images alone, by python -m dartlit.train experiment=starter.
  Its model card, dartlit/models/starter/README.md, says where it fails.
keep: last
model:
  far_context: false
augment:
  relight: true
data:
  # Photos are cropped more tightly than most scenes are.
  patch_zoom: 1.1
  train_images: 60000
  train_darts: 24
  patches: 32
  epoch_images: 6000
  batch_size: 2
  cache_mb: 0
optimizer:
  lr: 0.012
  weight_decay: 0.03
  warmup: 0.01
trainer:
  max_epochs: 10
  # Rendering takes a third of the time, and two processes keep both cores busy through it.
  accelerator: cpu
  devices: 2

# @package _global_
# A further round from the starter: close and steep cameras, tight groups, and the picture before.
defaults: [starter_again, _self_]

origin: Trained on rendered images alone, by python -m dartlit.train experiment=starter_rigs init=starter.
model:
  before: true
  roll_degrees: 0.0
loss:
  # Both maps hold the landmarks.
  calibration: 0.08
data:
  render_seed: 2
  rigs_p: 0.4
  groups_p: 0.6
  train_images: 12000
  epoch_images: 2000
  val_images: 60
  patches: 28
optimizer:
  lr: 0.004
trainer:
  max_epochs: 6
  devices: 1

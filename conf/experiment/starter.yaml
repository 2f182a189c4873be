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
  design: barrels
  before: true
  roll_degrees: 0.0
  box_size: 0.0125
loss:
  offset: 1.7
  calibration: 0.1
augment:
  p: 1.0
  relight: true
  steps:
    few_pixels:
      _target_: albumentations.Downscale
      scale_range: [0.45, 0.8]
      interpolation_pair: {downscale: 3, upscale: 1}  # OpenCV's area and linear
      p: 0.06
    night:
      _target_: albumentations.ToGray
      p: 0.03
data:
  train_images: 40000
  train_darts: 22
  trebles_p: 0.2
  rigs_p: 0.2
  groups_p: 0.25
  val_images: 100
  cache_mb: 0
  # Photos are cropped more tightly than most scenes are.
  patch_zoom: 1.1
  patches: 32
  patch_size: 160
  patch_scale: 1.5
  patch_turn_p: 0.3
  batch_size: 2
  epoch_images: 500
optimizer:
  lr: 0.003
  weight_decay: 0.02
  average_decay: 0.999
schedule:
  _target_: dartlit.training.optim.schedule.WarmupStableDecay
  warmup_steps: 300
  cooldown: 0.25
selection:
  dart_confidence: 0.4
trainer:
  max_epochs: 528
  check_val_every_n_epoch: 8
  log_every_n_steps: 50

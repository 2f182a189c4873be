# docs/configuration.md describes every key.
defaults:
  - _self_
  - model: tiny
  - data: synthetic
  - augment: default
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

format_version: 2
seed: 0
init: null
init_required: false
resume: null
keep: best
origin: ""
tensorboard: true

data:
  input_size: 800
  batch_size: 4
  epoch_images: null
  workers: null
  cache_mb: 512

augment:
  p: 0.9
  relight: true

paste:
  rendered_darts: 0
  own_darts: 0
  scene_p: 0.0
  wear_p: 0.0
  few_photos: 15

optimizer:
  name: muon
  lr: 0.008
  weight_decay: 0.05
  warmup: 0.03
  average_decay: 0.998

# Your own, each with a _target_: see docs/extending.md.
schedule: {}
callbacks: {}
loggers: {}

trainer:
  max_epochs: 100
  accelerator: auto
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: auto
  limit_train_batches: null
  limit_val_batches: null
  check_val_every_n_epoch: 1
  log_every_n_steps: 10
  enable_progress_bar: true

selection:
  dart_confidence: 0.45
  calibration_confidence: 0.1
  nms_iou: 0.3
  nms_per_class: true
  nms_top_k: 100
  keep_top_k: 200
  max_darts: 3

board:
  double_bull_mm: 6.35
  bull_mm: 15.9
  treble_inner_mm: 97.4
  treble_outer_mm: 107.4
  double_inner_mm: 160.0
  double_outer_mm: 170.0

hydra:
  output_subdir: null
  run:
    dir: runs/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: runs/${now:%Y-%m-%d_%H-%M-%S_%f}
  help:
    template: |
      Trains a dart detector. Override any key below, as in data.input_size=512.

      Groups, as in data=photos:
      $APP_CONFIG_GROUPS
      Keys:
      $CONFIG

format_version: 1
seed: 0
init: null
init_required: false
resume: null
keep: best
data:
  input_size: 64
  batch_size: 4
  epoch_images: null
  workers: null
  cache_mb: 512
  _target_: dartlit.datasets.photos.PhotoSet
  root: photos
  images: null
  crop: false
  train_folders: []
  val_folders: []
  test_folders: []
  val_fraction: 0.2
  on_bad: error
optimizer:
  name: muon
  lr: 0.008
  weight_decay: 0.05
  warmup: 0.03
  average_decay: 0.998
trainer:
  max_epochs: 1
  accelerator: cpu
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: 32-true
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
model:
  _target_: dartlit.architectures.TinyArchitecture
  width: 0.0625
  heads: 1
  box_size: 0.025
  edge_margin: 0.0
loss:
  _target_: dartlit.training.grid_loss.GridLoss
  box: 2.0
  objectness: 2.0
  classes: 0.5
  calibration: 0.3
  neighbour_reach: 0.3
augment:
  p: 0.9
  steps:
    warp:
      _target_: dartlit.training.board_warp.BoardWarp
      flip_left_right_p: 0.3
      flip_up_down_p: 0.5
      rotate_p: 0.5
      turn_p: 0.5
      turn_degrees: 3.0
      zoom_p: 0.5
      zoom: 0.08
      shift_p: 1.0
      shift: 0.03
      perspective_p: 0.5
      perspective: 0.04
    light:
      _target_: albumentations.RandomBrightnessContrast
      brightness_limit: 0.15
      contrast_limit: 0.3
      p: 0.6
    gamma:
      _target_: albumentations.RandomGamma
      gamma_limit:
      - 70
      - 140
      p: 0.3
    colour:
      _target_: albumentations.HueSaturationValue
      hue_shift_limit: 8
      sat_shift_limit: 30
      val_shift_limit: 0
      p: 0.25
    blur:
      _target_: albumentations.GaussianBlur
      blur_limit:
      - 3
      - 3
      sigma_limit:
      - 0.4
      - 1.2
      p: 0.15
overrides:
- model.width=0.0625
- data.input_size=64
- trainer.max_epochs=1
- trainer.accelerator=cpu
- trainer.precision=32-true
- data=photos
- data.root='photos'

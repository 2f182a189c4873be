format_version: 2
seed: 0
init: null
init_required: false
resume: null
keep: best
origin: ''
tensorboard: true
data:
  input_size: 800
  batch_size: 2
  epoch_images: null
  workers: null
  cache_mb: 512
  patches: null
  patch_share: 0.8
  patch_size: 160
  patch_tips_p: 0.3
  patch_calibration_p: 0.25
  mixed_batches: 12
  _target_: dartlit.data.datasets.photos.PhotoSet
  root: photos
  images: null
  crop: null
  train_folders: []
  val_folders: []
  test_folders: []
  val_fraction: 0.2
  trust_split: false
  on_bad: error
augment:
  p: 0.9
  relight: true
  steps:
    warp:
      _target_: dartlit.training.data.board_warp.BoardWarp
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
      keep_side_views: false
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
paste:
  rendered_darts: 0
  own_darts: 0
  scene_p: 0.0
  wear_p: 0.0
  few_photos: 15
optimizer:
  name: muon
  lr: 0.012
  weight_decay: 0.05
  warmup: 0.03
  average_decay: 0.998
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
model:
  _target_: dartlit.models.tiny.Tiny
  width: 1.0
  backbone: null
  pretrained: false
  heads: 1
  box_size: 0.025
  edge_margin: 0.0
loss:
  _target_: dartlit.models.tiny.loss.GridLoss
  box: 2.0
  centre: 8.0
  objectness: 6.0
  classes: 0.5
  calibration: 0.3
  neighbour_reach: 0.3
overrides:
- data=photos
- data.root=photos

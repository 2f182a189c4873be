# @package _global_
# YOLOv4-tiny, and how it learns soonest. tiny_plain.yaml trains it as the paper does.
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
  box: 1.0
  centre: 16.0
  objectness: 14.0
  classes: 0.5
  calibration: 0.3
  neighbour_reach: 0.18

# Whole images show it too few darts in the time.
data:
  patches: null
  patch_share: 0.8
  patch_size: 160
  patch_tips_p: 0.4
  patch_calibration_p: 0.2
  batch_size: 2
  mixed_batches: 12

optimizer:
  lr: 0.012
  weight_decay: 0.1

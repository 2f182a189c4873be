# @package _global_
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
  objectness: 2.0
  classes: 0.5
  calibration: 0.3
  neighbour_reach: 0.3

data:
  patches: null
  patch_size: 160
  patch_tips_p: 0.35
  patch_calibration_p: 0.15
  mixed_batches: 6

# @package _global_
# YOLOv4-tiny on whole images, with no extra term for the centre.
defaults: [tiny, _self_]

loss:
  box: 2.0
  centre: 0.0
  objectness: 2.0
  neighbour_reach: 0.3

data:
  patch_share: 0.0
  patch_tips_p: 0.35
  patch_calibration_p: 0.15
  batch_size: 4
  mixed_batches: 6

optimizer:
  lr: 0.008
  weight_decay: 0.05

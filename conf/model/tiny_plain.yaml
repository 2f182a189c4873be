# @package _global_
# YOLOv4-tiny on whole images, with no extra term for the centre.
defaults: [tiny, _self_]

loss:
  centre: 0.0
  objectness: 2.0

data:
  patch_share: 0.0
  patch_tips_p: 0.35
  patch_calibration_p: 0.15
  batch_size: 4
  mixed_batches: 6

optimizer:
  lr: 0.008

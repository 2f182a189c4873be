# @package _global_
# What suits model=tiny on data=synthetic. Whole images show it too few darts in the time.
data:
  train_darts: 36
  patch_share: 0.8
  patch_tips_p: 0.3
  patch_calibration_p: 0.25
  batch_size: 2
  mixed_batches: 12
loss:
  centre: 8.0
  objectness: 6.0
augment:
  # No rendered image is seen twice, and a flipped one has darts that point the wrong way.
  p: 0.1
  relight: false
optimizer:
  lr: 0.012

# @package _global_
# The same boards, treated like photos: up to three darts, and the usual augmentation.
defaults: [synthetic, _self_]

data:
  train_darts: 3

augment:
  p: 0.9
  relight: true

# @package _global_
# The same boards, treated like photos: up to three darts, and the usual augmentation.
defaults: [synthetic, _self_]

data:
  _target_: dartlit.data.datasets.rendered.RenderedSet
  train_images: 4000
  epoch_images: 500
  train_darts: 3

augment:
  p: 0.9
  relight: true

selection:
  dart_confidence: 0.45

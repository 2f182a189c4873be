# @package _global_
# From the starter to one board, in about ten minutes on two cores, whatever the size of the set.
defaults:
  - override /model: point
  - override /data: photos

init: starter
# A few validation photos cannot tell one epoch from the next.
keep: last
data:
  epoch_images: 1500
  batch_size: 3
paste:
  rendered_darts: 6
  own_darts: 4
  scene_p: 0.15
optimizer:
  lr: 0.002
  weight_decay: 0.03
trainer:
  max_epochs: 6

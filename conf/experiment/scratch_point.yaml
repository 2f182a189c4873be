# @package _global_
# model=point on one board, from nothing. It takes the same time whatever the size of the set.
defaults:
  - override /model: point
  - override /data: photos

keep: last
model:
  second_look: false
  far_context: false
data:
  patches: 20
  epoch_images: 400
  batch_size: 1
paste:
  rendered_darts: 4
  own_darts: 6
  wear_p: 0.2
  few_photos: 100
augment:
  steps:
    warp:
      keep_side_views: true
optimizer:
  lr: 0.012
trainer:
  max_epochs: 8

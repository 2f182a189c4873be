# @package _global_
# model=tiny on one board, from nothing. It takes the same time whatever the size of the set.
defaults:
  - override /model: tiny_plain
  - override /data: photos

# A few validation photos cannot tell one epoch from the next.
keep: last
model:
  width: 0.5
loss:
  centre: 4.0
  objectness: 6.0
data:
  input_size: 640
  patches: 14
  patch_size: 192
  patch_tips_p: 0.45
  epoch_images: 400
  batch_size: 2
  mixed_batches: 12
paste:
  rendered_darts: 4
  own_darts: 6
  wear_p: 0.2
  few_photos: 100
augment:
  steps:
    warp:
      # From the side, every dart points one way.
      keep_side_views: true
optimizer:
  lr: 0.012
trainer:
  max_epochs: 12

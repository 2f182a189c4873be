# @package _global_
# From the starter to one board. It takes the same time whatever the size of the set.
defaults:
  - override /model: point
  - override /data: photos

init: starter
# A few validation photos cannot tell one epoch from the next.
keep: last
model:
  # Once fine-tuned, it gains too little for the time that it takes.
  second_look: false
  before: true
data:
  input_size: 704
  # Large enough for the far context.
  patch_size: 224
  # Many from each image, which takes longer to make than five patches take to learn from.
  patches: 15
  epoch_images: 500
  batch_size: 1
paste:
  rendered_darts: 6
  own_darts: 4
  scene_p: 0.15
  wear_p: 0.4
augment:
  steps:
    warp:
      # From the side, every dart points one way.
      keep_side_views: true
optimizer:
  lr: 0.001
  weight_decay: 0.03
trainer:
  max_epochs: 4

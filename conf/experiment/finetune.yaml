# @package _global_
# From the starter to your boards. It takes the same time for each set, whatever its size.
defaults:
  - override /model: point
  - override /data: photos

init: starter
# A few validation photos cannot tell one epoch from the next.
keep: last
model:
  before: true
data:
  input_size: 640
  patch_size: 160
  # Many from each image, which takes longer to make than five patches take to learn from.
  patches: 16
  # Sets that share one set's training each learn less than they would alone.
  epoch_images: ${for_each_set:250}
  batch_size: 1
  real_pairs: 0.3
  # Without other boards in the mix, it forgets them.
  rendered_share: 0.3
  patch_scale: 1.3
paste:
  rendered_darts: 6
  own_darts: 4
  wear_p: 0.4
augment:
  steps:
    warp:
      # From the side, every dart points one way.
      keep_side_views: true
optimizer:
  lr: 0.0006
  weight_decay: 0.03
selection:
  # On its own board it invents little, so a hidden tip can count sooner.
  dart_confidence: 0.3
trainer:
  max_epochs: 4

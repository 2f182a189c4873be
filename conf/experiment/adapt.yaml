# @package _global_
# From the starter to one camera, with no labels: rendered darts on a few photos of the empty board.
defaults:
  - finetune
  - override /data: empty
  - _self_

paste:
  rendered_darts: 9
  own_darts: 0
  few_photos: 100
trainer:
  max_epochs: 2

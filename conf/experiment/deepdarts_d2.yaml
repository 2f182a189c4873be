# @package _global_
# The paper's recipe for D2, which starts from the D1 model: add init=D1_RUN/model.safetensors.
defaults:
  - deepdarts_d1
  - override /data: deepdarts_d2
  - _self_

init_required: true
data:
  batch_size: 4
augment:
  steps:
    warp:
      perspective_p: 0.5

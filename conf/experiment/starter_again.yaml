# @package _global_
# A second round for the starter, on other scenes. Give it the first round's model as init.
defaults: [starter, _self_]

origin: >-
  Trained on rendered images alone, by python -m dartlit.train experiment=starter and then
  experiment=starter_again. Its model card, dartlit/models/starter/README.md, says where it fails.
init_required: true
data:
  render_seed: 1
  trebles_p: 0.2
  train_images: 42000
optimizer:
  lr: 0.007
  warmup: 0.02
trainer:
  max_epochs: 7

# @package _global_
# The starter's third round: close and steep cameras, the far context, and the picture before.
# Give it the second round's model as init.
defaults: [starter_again, _self_]

origin: >-
  Trained on rendered images alone, by python -m dartlit.train experiment=starter, then starter_again and
  then starter_rigs. Its model card, dartlit/models/starter/README.md, says where it fails.
model:
  before: true
  far_context: true
  roll_degrees: 0.0
loss:
  # Both maps hold the landmarks.
  calibration: 0.08
data:
  render_seed: 3
  # With more of either, the net grows too timid for ordinary views.
  rigs_p: 0.25
  groups_p: 0.25
  train_images: 26000
  epoch_images: 2000
  val_images: 40
  # Large enough to need the far context.
  patches: 7
  patch_size: 224
selection:
  # The best on rendered scenes. Where a point can't be seen, this net's votes spread.
  dart_confidence: 0.3
optimizer:
  lr: 0.0025
trainer:
  max_epochs: 13

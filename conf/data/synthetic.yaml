# @package _global_
data:
  _target_: dartlit.data.datasets.rendered.CrowdedSet
  train_images: 2000
  val_images: 100
  test_images: 0
  render_seed: 0
  epoch_images: 490
  # Drawing the board costs as much as drawing ten darts. Validation images have up to three.
  train_darts: 36

# No rendered image is seen twice, and a flipped one has darts that point the wrong way.
augment:
  p: 0.1
  relight: false

# Crowded images hide many tips, so a net learns to guess at them.
selection:
  dart_confidence: 0.6

trainer:
  max_epochs: 4

# @package _global_
data:
  _target_: dartlit.data.datasets.rendered.LifelikeSet
  train_images: 20000
  val_images: 200
  test_images: 0
  render_seed: 0
  train_darts: 10
  trebles_p: 0.0
  rigs_p: 0.0
  groups_p: 0.0
  epoch_images: 2000

trainer:
  max_epochs: 10

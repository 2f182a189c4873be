# @package _global_
data:
  _target_: dartlit.data.datasets.rendered.RenderedSet
  train_images: 4000
  val_images: 100
  test_images: 0
  render_seed: 0
  epoch_images: 500

trainer:
  max_epochs: 4

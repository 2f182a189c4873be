# @package _global_
data:
  _target_: dartlit.data.datasets.photos.PhotoSet
  root: ???
  images: null
  crop: null
  train_folders: []
  val_folders: []
  test_folders: []
  val_fraction: 0.2
  trust_split: false
  on_bad: error

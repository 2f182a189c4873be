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
  # For a list of roots.
  weights: null
  rendered_share: 0.0
  # dartlit crossval sets these.
  fold: null
  folds: 5
  fold_by: folder

# @package _global_
defaults:
  - photos

data:
  _target_: dartlit.training.data.taught_set.TaughtSet
  teachers: [starter]
  teacher_share: 0.5
  twenty: null
  most_photos: null
  no_darts: false
  write_labels: false
  val_images: 20

# @package _global_
defaults:
  - taught

data:
  teacher_share: 0.0
  no_darts: true
  most_photos: 100

# @package _global_
# From the starter to one board, on photos and videos that need no labels.
defaults:
  - finetune
  - override /data: taught
  - _self_

data:
  teachers: ["${init}"]
  teacher_share: 0.0
  most_photos: 320
  write_labels: true
  # A few corrections teach more than they could measure.
  val_fraction: 0.0
  person_weight: 6
trainer:
  # One fewer than `finetune`, since the teacher takes as long as an epoch.
  max_epochs: 3

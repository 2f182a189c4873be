# @package _global_
model:
  _target_: dartlit.models.ssd.Ssd
  width: 1.0
  backbone: null
  pretrained: false
  box_size: 0.025
  match_iou: 0.35
  background_id: 0  # the background's column of the logits, from 0 to 5

loss:
  _target_: dartlit.models.ssd.loss.PriorLoss
  box: 0.5
  classes: 1.0
  calibration: 0.5
  negatives_per_match: 3

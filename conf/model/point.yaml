# @package _global_
model:
  _target_: dartlit.models.point.Point
  design: ${setting_of:${init},design,tips}  # that of the model that the run starts from, if any
  width: 1.0
  backbone: null
  pretrained: false
  box_size: ${setting_of:${init},box_size,0.02}
  second_look: true
  before: false
  far_context: true

loss:
  _target_: dartlit.models.point.loss.VoteLoss
  nearness: 1.0
  offset: 1.5
  calibration: 0.15
  whole_dart: 1.0

data:
  input_size: 640
  patches: 10
  patch_size: 128
  patch_zoom: 1.0
  patch_scale: 1.0
  patch_turn_p: 0.0
  mixed_batches: 24

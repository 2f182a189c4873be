# @package _global_
# Steps run in this order. Set one to null to leave it out.
augment:
  steps:
    warp:
      _target_: dartlit.training.data.board_warp.BoardWarp
      flip_left_right_p: 0.3
      flip_up_down_p: 0.5
      rotate_p: 0.5
      turn_p: 0.5
      turn_degrees: 3.0
      zoom_p: 0.5
      zoom: 0.08
      shift_p: 1.0
      shift: 0.03
      perspective_p: 0.5
      perspective: 0.04
      keep_side_views: false
    light:
      _target_: albumentations.RandomBrightnessContrast
      brightness_limit: 0.15
      contrast_limit: 0.3
      p: 0.6
    gamma:
      _target_: albumentations.RandomGamma
      gamma_limit: [70, 140]
      p: 0.3
    colour:
      _target_: albumentations.HueSaturationValue
      hue_shift_limit: 8
      sat_shift_limit: 30
      val_shift_limit: 0
      p: 0.25
    blur:
      _target_: albumentations.GaussianBlur
      blur_limit: [3, 3]
      sigma_limit: [0.4, 1.2]
      p: 0.15

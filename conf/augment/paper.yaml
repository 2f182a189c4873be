# @package _global_
# The augmentation of the DeepDarts paper, which leaves colour alone.
augment:
  p: 0.8
  relight: true
  steps:
    warp:
      _target_: dartlit.training.data.board_warp.BoardWarp
      flip_left_right_p: 0.5
      flip_up_down_p: 0.5
      rotate_p: 0.5
      turn_p: 0.5
      turn_degrees: 2.0
      shift_p: 0.5
      shift: 0.02
      perspective_p: 0.0
      perspective: 0.1

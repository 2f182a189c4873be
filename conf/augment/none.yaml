# @package _global_
augment:
  p: 0.0
  relight: false
  steps: {}

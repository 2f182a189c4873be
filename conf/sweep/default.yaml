# A space for `dartlit sweep`. The keys under parameters are overrides of `dartlit train`.
skip_missing: true
trials: 20
prune: true
prune_after_trials: 4
prune_after_epochs: 2

parameters:
  optimizer.lr: {low: 0.001, high: 0.02, log: true}
  optimizer.weight_decay: {low: 0.005, high: 0.5, log: true}
  loss.box: {low: 0.5, high: 8.0, log: true}
  loss.offset: {low: 0.5, high: 4.0, log: true}
  augment.steps.warp.rotate_p: {low: 0.0, high: 1.0}
  data.batch_size: {choices: [4, 8]}

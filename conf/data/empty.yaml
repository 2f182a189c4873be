# @package _global_
data:
  _target_: dartlit.training.data.empty_boards.EmptyBoards
  root: ???
  twenty: null
  val_images: 20

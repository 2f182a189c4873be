# @package _global_
defaults: [deepdarts_d1, _self_]

data:
  folder_prefix: d2_
  val_folders: [d2_02_03_2021, d2_02_05_2021]
  test_folders: [d2_03_03_2020, d2_02_10_2021, d2_02_03_2021_2]

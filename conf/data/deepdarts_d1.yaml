# @package _global_
defaults: [photos, _self_]

data:
  _target_: dartlit.data.datasets.deepdarts.DeepDartsSet
  root: dataset
  folder_prefix: d1_
  trust_split: true
  val_folders: [d1_02_06_2020, d1_02_16_2020, d1_02_22_2020]
  test_folders:
    [d1_03_03_2020, d1_03_19_2020, d1_03_23_2020, d1_03_27_2020, d1_03_28_2020, d1_03_30_2020, d1_03_31_2020]

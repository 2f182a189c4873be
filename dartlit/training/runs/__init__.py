"""A run from its plan to its folder: Lightning's Trainer, checkpoints and logs."""

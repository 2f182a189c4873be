"""What the data module does to a row: pasting, augmentation, patches and batches."""

"""The LightningDataModule and the LightningModule. The folders beside them serve those two."""

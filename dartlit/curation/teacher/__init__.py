"""Labels photos better than its models can alone, for self-training and distillation."""

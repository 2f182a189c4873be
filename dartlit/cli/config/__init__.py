"""All that reads Hydra: from overrides to the plan of a run."""

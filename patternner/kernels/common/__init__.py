"""What the engine's kernels and the miner's share."""

"""Devices, and the processes of DDP."""

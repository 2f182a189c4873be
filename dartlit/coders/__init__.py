"""Keypoints to training targets, and raw maps back to detections."""

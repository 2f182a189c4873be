"""Throws and takeouts from the frames of one camera or several."""

"""The cameras that a game is played with."""

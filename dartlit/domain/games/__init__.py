"""The rules of games, as pure functions of what was thrown."""

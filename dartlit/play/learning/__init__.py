"""Learning from play: the pictures of games, their labels, and the models that are trained on them."""

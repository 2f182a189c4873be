"""Photos, video, the forms of a net's input, and drawing."""

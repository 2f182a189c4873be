"""Where rows and their images come from."""
